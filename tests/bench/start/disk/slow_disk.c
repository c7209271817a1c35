// SPDX-License-Identifier: GPL-2.0
/*
 * /dev/slow: a disk in memory that serves one request at a time, and takes a fixed
 * time for each plus a time for each byte.  QEMU's own throttle runs on the host's
 * clock, and io.max lets a burst through at the start of each slice.
 */
#include <linux/blk-mq.h>
#include <linux/hrtimer.h>
#include <linux/module.h>
#include <linux/sizes.h>
#include <linux/vmalloc.h>

/* As Linux's SDHCI driver has it. */
#define MAX_REQUEST_SIZE SZ_512K

static unsigned long bytes;
module_param(bytes, ulong, 0444);
MODULE_PARM_DESC(bytes, "the size of the disk");

static unsigned int request_us;
module_param(request_us, uint, 0644);
MODULE_PARM_DESC(request_us, "the time that each request takes before its first byte");

static unsigned int mb_per_s;
module_param(mb_per_s, uint, 0644);
MODULE_PARM_DESC(mb_per_s, "the rate of its bytes; 0 for no limit");

static void *contents;
static struct hrtimer timer;
static struct request *serving;

static enum hrtimer_restart end_request(struct hrtimer *unused)
{
	blk_mq_complete_request(serving);
	return HRTIMER_NORESTART;
}

static void complete_request(struct request *request)
{
	blk_mq_end_request(request, BLK_STS_OK);
}

static blk_status_t begin_request(struct blk_mq_hw_ctx *queue, const struct blk_mq_queue_data *data)
{
	struct request *request = data->rq;
	void *place = contents + (blk_rq_pos(request) << SECTOR_SHIFT);
	ktime_t end = ktime_add_us(ktime_get(), READ_ONCE(request_us));
	unsigned int rate = READ_ONCE(mb_per_s);
	struct req_iterator iterator;
	struct bio_vec segment;

	blk_mq_start_request(request);
	rq_for_each_segment(segment, request, iterator) {
		if (op_is_write(req_op(request)))
			memcpy_from_bvec(place, &segment);
		else
			memcpy_to_bvec(&segment, place);
		place += segment.bv_len;
	}
	if (rate)
		end = ktime_add_ns(end, div_u64((u64)blk_rq_bytes(request) * NSEC_PER_USEC, rate));
	serving = request;
	hrtimer_start(&timer, end, HRTIMER_MODE_ABS);
	return BLK_STS_OK;
}

static const struct blk_mq_ops queue_operations = {
	.queue_rq = begin_request,
	.complete = complete_request,
};

static const struct block_device_operations disk_operations = { .owner = THIS_MODULE };

static struct blk_mq_tag_set tags = {
	.ops = &queue_operations,
	.nr_hw_queues = 1,
	.queue_depth = 1,
	.numa_node = NUMA_NO_NODE,
	.flags = BLK_MQ_F_SHOULD_MERGE,
};

/* There is no exit: the disk lasts as long as the guest. */
static int __init slow_disk_init(void)
{
	struct gendisk *disk;
	int error;

	contents = vzalloc(bytes);
	if (!contents)
		return -ENOMEM;
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	timer.function = end_request;
	error = blk_mq_alloc_tag_set(&tags);
	if (error)
		goto free_contents;
	disk = blk_mq_alloc_disk(&tags, NULL);
	if (IS_ERR(disk)) {
		error = PTR_ERR(disk);
		goto free_tags;
	}
	strscpy(disk->disk_name, "slow", sizeof(disk->disk_name));
	disk->fops = &disk_operations;
	set_capacity(disk, bytes >> SECTOR_SHIFT);
	blk_queue_flag_set(QUEUE_FLAG_NONROT, disk->queue);
	blk_queue_max_hw_sectors(disk->queue, MAX_REQUEST_SIZE >> SECTOR_SHIFT);
	error = add_disk(disk);
	if (!error)
		return 0;

	put_disk(disk);
free_tags:
	blk_mq_free_tag_set(&tags);
free_contents:
	vfree(contents);
	return error;
}
module_init(slow_disk_init);

MODULE_DESCRIPTION("A slow disk for the benchmark of starts");
MODULE_LICENSE("GPL");
