# SPDX-License-Identifier: GPL-2.0
WORKLOADS += flicker live-client

$(OUTPUT)/flicker: workloads/flicker.c
	$(CC) $(WORKLOAD_FLAGS) -static $< -o $@

# The manual's example, as a reader would build it, less libnl's resolver, of which a static link warns.
$(OUTPUT)/live-client: ../../docs/live-client.c $(wildcard ../../module/uapi/*.h)
	$(CC) -O2 -Wall -Wextra -Werror -I../../module/uapi -isystem $(LIBRARIES)/include/libnl3 \
		-idirafter /usr/include/libnl3 -L$(LIBRARIES)/lib -static -s $< \
		$(foreach name,getaddrinfo getprotobyname getprotobynumber,-Wl,--defsym=$(name)=abort) \
		-lnl-genl-3 -lnl-3 -pthread -o $@
