-- All that the catalogs say of the extension's members, free of OIDs.
SELECT extversion, extrelocatable, extconfig, obj_description(oid, 'pg_extension')
FROM pg_extension WHERE extname = 'bench_radix_tree';

SELECT pg_describe_object(d.classid, d.objid, 0), obj_description(d.objid, d.classid::regclass::name),
	pg_get_functiondef(p.oid), p.proacl, t.typacl,
	(SELECT initprivs FROM pg_init_privs i WHERE (i.classoid, i.objoid) = (d.classid, d.objid)),
	ARRAY(SELECT (attnum, attname, format_type(atttypid, atttypmod))
		FROM pg_attribute WHERE attrelid = t.typrelid ORDER BY attnum)
FROM pg_depend d
	JOIN pg_extension e ON e.oid = d.refobjid AND d.deptype = 'e' AND e.extname = 'bench_radix_tree'
	LEFT JOIN pg_proc p ON d.classid = 'pg_proc'::regclass AND p.oid = d.objid
	LEFT JOIN pg_type t ON d.classid = 'pg_type'::regclass AND t.oid = d.objid
ORDER BY 1;
