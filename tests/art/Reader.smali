# SPDX-License-Identifier: GPL-2.0

.class final Lcom/example/io/Cache$Reader;
.super Ljava/lang/Object;

.method constructor <init>()V
	.registers 2
	const v0, 0x5eed0004
	return-void
.end method

.method 读取(I)I
	.registers 3
	const v0, 0x5eed0005
	return v0
.end method
