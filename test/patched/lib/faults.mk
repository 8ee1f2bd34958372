# Read after the Makefile of a built src/backend.  Links FAULTY, a server with faults.c,
# and writes nothing in that tree.

WRAPPED = IsMember IsMemberBatch IterateNext GetBlock

faulty:
	$(CC) $(CFLAGS) $(CPPFLAGS) -Werror -iquote access/art $(FAULTS) $(call expand_subsys,$(OBJS)) \
		$(WRAPPED:%=-Wl,--wrap=ArtTidStore%) $(LDFLAGS) $(LIBS) -o $(FAULTY)
