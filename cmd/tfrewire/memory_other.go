//go:build !linux

package main

import "math"

func memoryCap() int64 { return math.MaxInt64 }
