-- The facts to read the figures by.

\C 'This server and machine'
SELECT * FROM bench_info() WHERE name NOT IN ('server_build', 'max_lookups');
\echo 'In a column that starts with x, a size or a time is a multiple of that in the row marked *.'
\echo
