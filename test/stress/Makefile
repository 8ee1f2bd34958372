# A test-only extension: several processes on one shared tree or TidStore, and
# ways to starve and to watch the server.

MODULE_big = art_stress
EXTENSION = art_stress
DATA = art_stress--1.0.sql
REGRESS = stress exhaustion leaks
REGRESS_OPTS = --load-extension=art_stress --load-extension=bench_radix_tree

PG_CONFIG ?= pg_config
ART_DIR ?= $(shell $(PG_CONFIG) --includedir-server)/extension/bench_radix_tree

ART_SOURCES := $(wildcard $(ART_DIR)/tidstore.c $(ART_DIR)/tidstore/*.c)
OBJS = limits.o resources.o stress.o stress_readers.o stress_tidstore.o stress_writers.o stress_tree.o $(notdir $(ART_SOURCES:.c=.o))
PG_CPPFLAGS = -I$(ART_DIR)
vpath %.c $(ART_DIR) $(ART_DIR)/tidstore

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
