-- A ratio with its 95% interval, and sums with them.

CREATE TYPE estimate AS (value float8, low float8, high float8);

-- Sizes and counts repeat exactly.
CREATE FUNCTION exact(value float8) RETURNS estimate
	RETURN (value, value, value)::estimate;
CREATE CAST (float8 AS estimate) WITH FUNCTION exact;

-- How many times larger a is than b.
CREATE FUNCTION ratio(a float8, b float8) RETURNS float8
	RETURN a / nullif(b, 0);

-- A single round gives an interval from 0 to infinity.
CREATE FUNCTION inverse(x float8) RETURNS float8
	RETURN CASE x WHEN 0 THEN 'Infinity' ELSE 1 / x END;

CREATE FUNCTION inverse(e estimate) RETURNS estimate
	RETURN (inverse(e.value), inverse(e.high), inverse(e.low))::estimate;

-- For times of different calls, which nothing pairs: so the errors add up in full.
CREATE FUNCTION ratio(a estimate, b estimate) RETURNS estimate
	RETURN (a.value / b.value, a.low / b.high, a.high / b.low)::estimate;

-- The cases are from different calls, so their errors partly cancel.
CREATE FUNCTION geometric_mean(cases estimate[]) RETURNS estimate
	RETURN (SELECT (exp(avg(ln(value))),
			exp(avg(ln(value)) - sqrt(sum(ln(value * inverse(low)) ^ 2)) / count(*)),
			exp(avg(ln(value)) + sqrt(sum(ln(high / value) ^ 2)) / count(*)))::estimate
		FROM unnest(cases) WHERE value > 0);

CREATE AGGREGATE geometric_mean(estimate)
	(SFUNC = array_append, STYPE = estimate[], FINALFUNC = geometric_mean);

CREATE FUNCTION digits(value float8, decimals int) RETURNS numeric
	RETURN round(value::numeric, decimals);

CREATE FUNCTION tenths(value float8) RETURNS numeric
	RETURN digits(value, 1);

CREATE FUNCTION times(ratio float8) RETURNS numeric
	RETURN digits(ratio, 2);

CREATE FUNCTION times(e estimate, decimals int = 2) RETURNS text
	RETURN digits(e.value, decimals) || CASE WHEN e.low = e.high THEN ''
		WHEN e.high = 'Infinity' THEN ' [?]'
		ELSE format(' [%s, %s]', digits(e.low, decimals), digits(e.high, decimals)) END;
