# An extension that uses the radix tree and the TidStore of bench_radix_tree.
# It needs the headers that bench_radix_tree's "make install" puts in place.

MODULE_big = art_example
EXTENSION = art_example
DATA = art_example--1.0.sql
REGRESS = art_example

PG_CONFIG ?= pg_config
ART_DIR ?= $(shell $(PG_CONFIG) --includedir-server)/extension/bench_radix_tree

# The tree is all headers.  The TidStore has one source to compile with ours.
OBJS = art_example.o tidstore.o
PG_CPPFLAGS = -I$(ART_DIR)
vpath tidstore.c $(ART_DIR)

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
