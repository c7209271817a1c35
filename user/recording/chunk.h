/* SPDX-License-Identifier: GPL-2.0 */
/* The framing that the writer and the reader share. */
#ifndef RECORDING_CHUNK_H
#define RECORDING_CHUNK_H

/* After the name of the recording that it will become. */
#define SPOOL_SUFFIX		".spool"

#define RECORDING_MAGIC		"PAGETRAIL\r\n\032"
#define RECORDING_MAGIC_SIZE	12
#define RECORDING_HEADER_SIZE	16	/* the magic, then the format as a u32 */
#define RECORDING_FORMAT	1

/* u32 checksum, u32 stored size, u32 expanded size, u64 latest time. */
#define CHUNK_HEADER_SIZE	20
#define CHUNK_CHECKSUM_SIZE	4
#define CHUNK_MAX_SIZE		(4U << 20)

#endif
