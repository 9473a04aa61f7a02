// Work in a goroutine, in an inlined function, and in C.
package main

// __attribute__((noinline)) static void crunch(void) { for (volatile long i = 0; i < 50000000; i++); }
import "C"

var sink uint64

func inlined(i uint64) {
	sink = sink*31 + i // line: inlined
}

// A linker's suffix such as `.clone` marks a piece of a C function, but not of a Go function.
//
//go:noinline
func clone() {
	for i := uint64(0); i < 50000000; i++ {
		inlined(i) // line: call
	}
}

//go:noinline
func worker(done chan bool) {
	clone()
	done <- true
}

//go:noinline
func viaC() { C.crunch() }

func main() {
	done := make(chan bool)
	go worker(done)
	<-done
	viaC()
}
