/* bench_radix_tree--1.1--2.0.sql */

-- complain if script is sourced in psql, rather than via ALTER EXTENSION
\echo Use "ALTER EXTENSION bench_radix_tree UPDATE TO '2.0'" to load this file. \quit

-- A function of an earlier release keeps its arguments and its columns, since
-- users' views and tables depend on them.  It gains no overload that would make
-- a call ambiguous.
