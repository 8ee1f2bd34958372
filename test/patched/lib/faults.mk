# Read after the Makefile of a built src/backend.  Links FAULTY, a server with faults.c,
# and writes nothing in that tree.

WRAPPED = $(addprefix ArtTidStore,IsMember IsMemberBatch IterateNext GetBlock WriteBlock) \
	$(addprefix art_tbm_,add_tuples union intersect get_page shared_get_page)

faulty:
	$(CC) $(CFLAGS) $(CPPFLAGS) -Werror -iquote access/art $(FAULTS) $(call expand_subsys,$(OBJS)) \
		$(WRAPPED:%=-Wl,--wrap=%) $(LDFLAGS) $(LIBS) -o $(FAULTY)
