// SPDX-License-Identifier: GPL-2.0

// Touches the file "first" from main, and "second" from a goroutine.
package main

import "syscall"

//go:noinline
func touch(page []byte) int {
	return int(page[0])
}

// Its frame is too large for one instruction to make.
//
//go:noinline
func inner(page []byte) int {
	var large [5000]int

	large[len(page)] = touch(page)
	return large[len(page)/2]
}

//go:noinline
func outer(path string) int {
	fd, _ := syscall.Open(path, syscall.O_RDONLY, 0)
	page, _ := syscall.Mmap(fd, 0, 1, syscall.PROT_READ, syscall.MAP_SHARED)

	return inner(page) + 1
}

func background() {
	syscall.Exit(outer("second") - 1)
}

func main() {
	outer("first")
	go background()
	select {}
}
