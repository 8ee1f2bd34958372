-- The control is the baseline's own code, so its ratio should be 1.  One in twenty
-- may stray by chance: the machine is too noisy when twice as many do.

SELECT count(*) > 0 AS any_control, count(*) AS controls,
	count(*) FILTER (WHERE error > 0.03) AS strays,
	count(*) FILTER (WHERE error > 0.03) > count(*) / 10.0 AS noisy,
	coalesce(round(100 * max(error)::numeric, 1), 0) AS worst
FROM ratios, abs(ratio - 1) AS error
WHERE contender = 'control' AND is_default AND rounds > 1 \gset

\if :noisy
	\warn 'WARNING:  this machine is too noisy: identical code differed by over 3% in' :strays 'of' :controls 'ratios, and by up to' :worst'%.'
	\warn 'HINT:  Stop other work, and raise --repeats.  A fixed clock speed and a core of its own (taskset) help too.'
\elif :any_control
	\echo 'The control: identical code differed by over 3% in' :strays 'of' :controls 'ratios, and by up to' :worst'%.'
	\echo
\endif
