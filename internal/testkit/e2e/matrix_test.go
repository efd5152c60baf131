package e2e

import "os"

// wholeMatrix asks for every case in every saved style, on every toolchain, and planned at every commit. That
// takes hours, so by default each case gets the share that doc.go describes.
var wholeMatrix = os.Getenv("TFREWIRE_MATRIX") != ""
