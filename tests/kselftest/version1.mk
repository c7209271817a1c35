# SPDX-License-Identifier: GPL-2.0
#
# A client of the first release, which every later module must serve.

WORKLOADS += version1-client

$(OUTPUT)/version1-client: version1/client.c version1/pagetrail.h
	$(CC) $(RELEASE_FLAGS) -static -s $< -o $@
