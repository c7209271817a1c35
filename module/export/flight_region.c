// SPDX-License-Identifier: GPL-2.0
/* Finds the flight recorder's memory, and makes sure that it is nobody else's. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/of.h>
#include <linux/of_address.h>

#include "export/flight_region.h"
#include "uapi/pagetrail_flight.h"

#define COMPATIBLE "pagetrail,flight-recorder"

static unsigned long long flight_address, flight_size;

module_param(flight_address, ullong, 0400);
MODULE_PARM_DESC(flight_address, "The physical address of memory that is reserved for the flight recorder");
module_param(flight_size, ullong, 0400);
MODULE_PARM_DESC(flight_size, "Its size in bytes");

#define refuse(address, size, format, ...) \
	pr_err("flight recorder: %#llx bytes at %#llx: " format "\n", size, address, ##__VA_ARGS__)

static int check_shape(u64 address, u64 size)
{
	u64 last = address + size - 1;

	if (size < PAGETRAIL_FLIGHT_MIN_SIZE || size > PAGETRAIL_FLIGHT_MAX_SIZE)
		refuse(address, size, "give a size from %#x to %#x", PAGETRAIL_FLIGHT_MIN_SIZE,
		       PAGETRAIL_FLIGHT_MAX_SIZE);
	else if ((address | size) & (PAGE_SIZE - 1))
		refuse(address, size, "not whole pages: give multiples of %#lx", PAGE_SIZE);
	else if (!address || last < address || last > iomem_resource.end)
		refuse(address, size, "no such address: give that of the reserved memory");
	else
		return 0;
	return -EINVAL;
}

static bool node_overlaps(struct device_node *node, u64 address, u64 size)
{
	struct resource range;
	int i;

	for (i = 0; !of_address_to_resource(node, i, &range); i++)
		if (range.start < address + size && address <= range.end)
			return true;
	return false;
}

/* Firmware's memory has no driver that would have requested it. */
static int check_reservations(u64 address, u64 size)
{
	struct device_node *parent = of_find_node_by_path("/reserved-memory"), *node;
	int error = 0;

	if (!parent)
		return 0;
	for_each_available_child_of_node(parent, node) {
		if (of_device_is_compatible(node, COMPATIBLE) || !node_overlaps(node, address, size))
			continue;
		refuse(address, size, "the device tree reserves it for %s: choose another place",
		       node->full_name);
		error = -EBUSY;
	}
	of_node_put(parent);
	return error;
}

/*
 * System RAM is busy in the tree of resources, as is whatever a driver uses, so
 * the request fails for both.  That spares memremap() its warning.  A bus's
 * window and a device with no driver are not busy, but become the parent.
 */
static int request(u64 address, u64 size)
{
	struct resource *ours = request_mem_region(address, size, KBUILD_MODNAME);
	const char *owner;

	if (!ours) {
		refuse(address, size, "it is System RAM or someone else's (see /proc/iomem): reserve memory with no-map, memmap= or mem=");
		return -EBUSY;
	}
	owner = ours->parent->name ?: "a device";
	if (ours->parent == &iomem_resource || !strcasecmp(owner, "reserved"))
		return 0;
	refuse(address, size, "it belongs to %s: choose another place", owner);
	release_mem_region(address, size);
	return -EBUSY;
}

static int claim(struct trail_region *region, u64 address, u64 size)
{
	int error = check_shape(address, size) ?: check_reservations(address, size) ?:
		    request(address, size);

	if (error)
		return error;
	/* A reset loses what is still in a cache. */
	region->memory = memremap(address, size, MEMREMAP_WC);
	if (!region->memory) {
		refuse(address, size, "it cannot be mapped: choose another place or a smaller size");
		release_mem_region(address, size);
		return -ENOMEM;
	}
	region->address = address;
	region->size = size;
	return 0;
}

/* A fault in the device tree takes a reboot to mend, so the module loads without a region. */
static void claim_from_device_tree(struct trail_region *region)
{
	struct device_node *node;
	struct resource range;

	for_each_compatible_node(node, NULL, COMPATIBLE) {
		if (region->memory || !of_device_is_available(node))
			continue;
		if (of_address_to_resource(node, 0, &range))
			pr_err("flight recorder: %s has no address: give it reg, and its parent ranges\n",
			       node->full_name);
		else
			claim(region, range.start, resource_size(&range));
	}
}

int trail_region_claim(struct trail_region *region)
{
	if (flight_address || flight_size)
		return claim(region, flight_address, flight_size);
	claim_from_device_tree(region);
	return 0;
}

void trail_region_release(struct trail_region *region)
{
	memunmap(region->memory);
	release_mem_region(region->address, region->size);
	region->memory = NULL;
}
