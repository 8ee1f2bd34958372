-- What a VACUUM has left, in a form that two copies of a database can compare.

CREATE EXTENSION pageinspect;

-- All of a page but the header's LSN, checksum and hints, and the unused middle.  A page
-- that B-tree or GiST has deleted holds the transaction ID of that moment, and no entry.
CREATE FUNCTION page_content(page bytea, method name) RETURNS bytea
LANGUAGE sql IMMUTABLE RETURN (
	SELECT CASE WHEN method IN ('btree', 'gist') AND upper = special THEN ''
		ELSE substr(page, 25, greatest(lower - 24, 0)) || substr(page, upper + 1, special - upper) END
	FROM page_header(page));

CREATE VIEW digests AS
SELECT relname, (
	SELECT coalesce(sum(hashbyteaextended(page_content(get_raw_page(relname::text, block), amname), block)), 0)
	FROM generate_series(0, pg_relation_size(c.oid) / current_setting('block_size')::int - 1) block) AS digest
FROM pg_class c JOIN pg_am ON pg_am.oid = relam
WHERE relnamespace = 'public'::regnamespace
ORDER BY relname;
