-- What a VACUUM has left, in a form that two copies of a database can compare.

CREATE EXTENSION IF NOT EXISTS pageinspect;

-- "exact" covers all of a page but the header's LSN, checksum and hints, and the unused
-- middle.  More passes leave the same entries at other places in their page, so "loose"
-- has only what their order cannot change: their number, their bytes and their set bits.
--
-- A page that B-tree or GiST has deleted holds the transaction ID of that moment, and no
-- entry.  OFFSET 0 has each page read only once.
CREATE VIEW digests AS
SELECT relname, loose, exact
FROM pg_class c JOIN pg_am ON pg_am.oid = relam, LATERAL (
	SELECT coalesce(sum(hash_array_extended(
			ARRAY[length(pointers), length(entries), bit_count(entries)], block)::numeric), 0) AS loose,
		coalesce(sum(hashbyteaextended(pointers, block)::numeric + hashbyteaextended(entries, block)), 0) AS exact
	FROM (SELECT block, substr(page, 25, greatest(lower - 24, 0)) AS pointers,
			substr(page, upper + 1, special - upper) AS entries
		FROM (SELECT block, get_raw_page(relname::text, block) AS page
			FROM generate_series(0, pg_relation_size(c.oid) / current_setting('block_size')::int - 1) block
			OFFSET 0) pages, page_header(page)
		OFFSET 0) parts
	WHERE amname NOT IN ('btree', 'gist') OR length(entries) > 0) sums
WHERE relnamespace = 'public'::regnamespace
ORDER BY relname;
