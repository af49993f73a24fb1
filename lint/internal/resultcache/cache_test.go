package resultcache

import (
	"bytes"
	"encoding/gob"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/cuegate/cuegate/internal/data/source"
)

func TestADamagedEntryIsDropped(t *testing.T) {
	cache, key := Cache(t.TempDir()), Key{1}
	cache.Put(key, "result")
	stored, err := os.ReadFile(cache.path(key))
	if err != nil {
		t.Fatal(err)
	}
	var got string
	if !cache.Get(key, &got) || got != "result" {
		t.Fatalf("got %q", got)
	}
	for _, damaged := range [][]byte{nil, stored[:len(stored)-1], bytes.Replace(stored, []byte("result"), []byte("resold"), 1)} {
		if err := os.WriteFile(cache.path(key), damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if cache.Get(key, &got) || source.Exists(cache.path(key)) {
			t.Errorf("%q was taken or kept", damaged)
		}
	}
}

func TestPruningKeepsWhatWasUsedLast(t *testing.T) {
	cache := Cache(t.TempDir())
	old := time.Now().Add(-time.Hour)
	for i := range byte(3) {
		cache.Put(Key{i}, strings.Repeat("x", 1000))
		if err := os.Chtimes(cache.path(Key{i}), old, old); err != nil {
			t.Fatal(err)
		}
	}
	var got string
	cache.Get(Key{1}, &got)
	cache.pruneTo(1500)
	for i := range byte(3) {
		if kept := cache.Get(Key{i}, &got); kept != (i == 1) {
			t.Errorf("entry %d: kept is %v", i, kept)
		}
	}
}

// The checksum is right, so the bytes reach the decoder.
func FuzzEntry(f *testing.F) {
	var sound bytes.Buffer
	if err := gob.NewEncoder(&sound).Encode([]string{"result"}); err != nil {
		f.Fatal(err)
	}
	f.Add(sound.Bytes())
	f.Add(sound.Bytes()[:sound.Len()-1])
	f.Fuzz(func(t *testing.T, data []byte) {
		cache, key := Cache(t.TempDir()), Key{1}
		if err := os.WriteFile(cache.path(key), append(checksum(key, data), data...), 0o600); err != nil {
			t.Fatal(err)
		}
		var got []string
		taken := cache.Get(key, &got)
		if kept := source.Exists(cache.path(key)); kept != taken {
			t.Errorf("taken is %v, but kept is %v", taken, kept)
		}
	})
}
