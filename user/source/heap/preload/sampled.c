// SPDX-License-Identifier: GPL-2.0
/* A hash table whose nodes never leave their chain: an empty one waits for the next address. */
#include "source/heap/preload/sampled.h"

#include "source/heap/preload/libc.h"

#define MIN_BITS	12
#define MAX_BITS	20
/* There is a chain for each sample of a heap of this size. */
#define HEAP_BITS	29
#define NODES_PER_GROUP	(1U << 14)
#define MAX_GROUPS	(1U << 12)

struct node {
	uintptr_t address;	/* or 0 */
	struct node *next;
};

static struct node **chains;
static unsigned int bits;
static struct node *groups[MAX_GROUPS];
static u32 nr_nodes;

bool sampled_init(u32 interval)
{
	bits = min(max(HEAP_BITS - (31 - __builtin_clz(interval)), MIN_BITS), MAX_BITS);
	store(&chains, map_memory(sizeof(void *) << bits, PROT_READ | PROT_WRITE, -1));
	return chains;
}

void sampled_deinit(void)
{
	if (chains)
		syscall(__NR_munmap, chains, sizeof(void *) << bits);
	chains = NULL;
	nr_nodes = 0;
}

static u32 hash(uintptr_t address)
{
	return (u32)(address >> 3) * 0x9e3779b1 >> (32 - bits);
}

static struct node *new_node(void)
{
	const size_t group_size = NODES_PER_GROUP * sizeof(struct node);
	struct node *none = NULL, *fresh, **group;
	u32 number = increment(&nr_nodes);

	if (number >= MAX_GROUPS * NODES_PER_GROUP) {
		store(&nr_nodes, MAX_GROUPS * NODES_PER_GROUP);
		return NULL;
	}
	group = &groups[number / NODES_PER_GROUP];
	if (!load(group)) {
		fresh = map_memory(group_size, PROT_READ | PROT_WRITE, -1);
		if (!fresh)
			return NULL;
		if (!exchange_if(group, &none, fresh))
			syscall(__NR_munmap, fresh, group_size);
	}
	return load(group) + number % NODES_PER_GROUP;
}

bool sampled_add(uintptr_t address)
{
	struct node **chain = &chains[hash(address)], *node;

	for (node = load(chain); node; node = node->next) {
		uintptr_t found = load(&node->address);

		if (found == address || (!found && exchange_if(&node->address, &found, address)))
			return true;
	}
	node = new_node();
	if (!node)
		return false;
	*node = (struct node){ address, load(chain) };
	while (!exchange_if(chain, &node->next, node))
		;
	return true;
}

/* Only the block's owner asks, so no other thread changes the node that has it. */
bool sampled_remove(uintptr_t address)
{
	struct node **table = load(&chains);

	for (struct node *node = table ? load(&table[hash(address)]) : NULL; node; node = node->next) {
		if (load(&node->address) == address) {
			store(&node->address, 0);
			return true;
		}
	}
	return false;
}
