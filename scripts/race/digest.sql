-- What a VACUUM has left, in a form that two copies of a database can compare.

CREATE EXTENSION pageinspect;

-- All of a page but the header's LSN, checksum and hints, and the unused middle.  A page
-- that B-tree or GiST has deleted holds the transaction ID of that moment, and no entry.
-- OFFSET 0 has each page read only once.
CREATE VIEW digests AS
SELECT relname, (
	SELECT coalesce(sum(
		hashbyteaextended(substr(page, 25, greatest((header).lower - 24, 0)), block)::numeric +
		hashbyteaextended(substr(page, (header).upper + 1, (header).special - (header).upper), block)), 0)
	FROM (SELECT block, page, page_header(page) AS header
		FROM (SELECT block, get_raw_page(relname::text, block) AS page
			FROM generate_series(0, pg_relation_size(c.oid) / current_setting('block_size')::int - 1) block
			OFFSET 0) pages
		OFFSET 0) headers
	WHERE amname NOT IN ('btree', 'gist') OR (header).upper < (header).special) AS digest
FROM pg_class c JOIN pg_am ON pg_am.oid = relam
WHERE relnamespace = 'public'::regnamespace
ORDER BY relname;
