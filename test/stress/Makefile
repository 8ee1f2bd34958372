# A test-only extension: several processes on one shared tree, TidStore or bitmap,
# and ways to starve and to watch the server.

MODULE_big = art_stress
EXTENSION = art_stress
DATA = art_stress--1.0.sql
REGRESS = stress bitmap exhaustion leaks
REGRESS_OPTS = --load-extension=art_stress --load-extension=bench_radix_tree

PG_CONFIG ?= pg_config
ART_DIR ?= $(shell $(PG_CONFIG) --includedir-server)/extension/bench_radix_tree

OBJS = limits.o resources.o stress.o stress_bitmap.o stress_lanes.o stress_readers.o stress_tidstore.o \
	stress_writers.o stress_tree.o tidbitmap.o tidstore.o
PG_CPPFLAGS = -I$(ART_DIR)
vpath tidstore.c $(ART_DIR)
vpath tidbitmap.c $(ART_DIR)

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
