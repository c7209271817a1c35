/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TRAIL_DEVICE_H
#define TRAIL_DEVICE_H

int trail_device_register(void);
void trail_device_unregister(void);

#endif
