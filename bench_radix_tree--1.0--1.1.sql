/* bench_radix_tree--1.0--1.1.sql */

-- complain if script is sourced in psql, rather than via ALTER EXTENSION
\echo Use "ALTER EXTENSION bench_radix_tree UPDATE TO '1.1'" to load this file. \quit

-- A function of 1.0 keeps its arguments and its columns, and gains none: users'
-- views and tables depend on them.  New ability comes in new functions.
