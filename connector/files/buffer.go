package files

import (
	"bufio"
	"io"
	"sync"
)

// buffers are reused, since they are larger than many files.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// Buffer returns a buffered reader, which must not be used after release.
func Buffer(source io.Reader) (buffered *bufio.Reader, release func()) {
	buffered = buffers.Get().(*bufio.Reader)
	buffered.Reset(source)
	return buffered, func() { buffers.Put(buffered) }
}
