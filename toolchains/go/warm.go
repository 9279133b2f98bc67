// Imports what generated code and its runners may, to fill the build cache.
package main

import (
	_ "bufio"
	_ "bytes"
	_ "cmp"
	_ "encoding/json"
	_ "errors"
	_ "fmt"
	_ "io"
	_ "maps"
	_ "math"
	_ "math/big"
	_ "math/bits"
	_ "os"
	_ "regexp"
	_ "slices"
	_ "sort"
	_ "strconv"
	_ "strings"
	_ "time"
	_ "unicode/utf16"
	_ "unicode/utf8"
)

func main() {}
