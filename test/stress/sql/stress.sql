-- The leader and its workers write, delete, look up and iterate at once.
SELECT seed, stress_tree(workers => seed, writes => 150000, seed => seed)
FROM generate_series(1, 3) seed;

SELECT seed, stress_tidstore(workers => seed, writes => 40000, seed => seed)
FROM generate_series(1, 3) seed;

-- They write overlapping TIDs, each through a writer of its own.
SELECT shuffled, stress_writers(workers => 3, rows => 3000000, shuffled => shuffled)
FROM (VALUES (false), (true)) v (shuffled);
