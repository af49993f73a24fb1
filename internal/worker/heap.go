package worker

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heap keeps a worker within its room. It trades memory for fewer collections, which are much of a render's cost.
type heap struct {
	samples []metrics.Sample
	room    int64
	percent int64
}

const (
	liveSample = iota
	mappedSample
	releasedSample
)

func newHeap() *heap {
	return &heap{samples: []metrics.Sample{
		liveSample:     {Name: "/gc/heap/live:bytes"},
		mappedSample:   {Name: "/memory/classes/total:bytes"},
		releasedSample: {Name: "/memory/classes/heap/released:bytes"},
	}}
}

func (h *heap) read(sample int) int64 {
	metrics.Read(h.samples)
	return int64(h.samples[sample].Value.Uint64())
}

// held is at least what the system counts for the process.
func (h *heap) held() int64 { return h.read(mappedSample) - h.read(releasedSample) }

// tune sets the collector for the next job. The limit is a soft one, so it lies below the room.
func (h *heap) tune(room int64) {
	if room != h.room {
		h.room = room
		debug.SetMemoryLimit(room / 8 * 7)
	}
	const headroom, large = 96 << 20, 6 << 20
	live := h.read(liveSample)
	// Each collection marks the loaded schemas again, so large ones are worth more room.
	most := int64(3)
	if live > large {
		most = 8
	}
	percent := 100 * min(max(headroom/(live+1), 1), most)
	if percent != h.percent {
		h.percent = percent
		debug.SetGCPercent(int(percent))
	}
}

// makeRoom evicts modules until renders have enough room again. It reports whether that could be done.
func (h *heap) makeRoom(loaded modules, spared string) bool {
	limit := h.room / 8 * 5
	if h.read(liveSample) <= limit {
		return true
	}
	for {
		// The last collection also counted the render that it ran in.
		runtime.GC()
		live := h.read(liveSample)
		if live <= limit {
			return true
		}
		if len(loaded) <= 1 {
			return false
		}
		// Going a little further spares the next few loads a collection each.
		excess := live - limit/8*7
		loaded.evict(1+int(excess*int64(len(loaded))/live), spared)
	}
}
