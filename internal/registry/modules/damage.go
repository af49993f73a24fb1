package modules

import (
	"archive/zip"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"cuelang.org/go/mod/modcache"
	"cuelang.org/go/mod/modfile"
	"cuelang.org/go/mod/module"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// cachedCopy is where CUE's own cache keeps one version. CUE trusts whatever it finds there.
type cachedCopy struct {
	// download is the path of the archive and of the files beside it, less their extensions.
	download string
	folder   string
}

// dropDamaged removes the parts of a cached version that are damaged, so that CUE makes them again.
// What cannot be removed is left for the loader to report.
func dropDamaged(cacheDir string, version module.Version) {
	escapedPath, pathErr := module.EscapePath(version.BasePath())
	escapedVersion, versionErr := module.EscapeVersion(version.Version())
	if pathErr != nil || versionErr != nil {
		return
	}
	cached := cachedCopy{
		download: filepath.Join(cacheDir, "mod", "download", escapedPath, "@v", escapedVersion),
		folder:   filepath.Join(cacheDir, "mod", "extract", escapedPath+"@"+escapedVersion),
	}
	if len(cached.damaged()) == 0 {
		return
	}
	// Another process may have been halfway through unpacking it.
	unlock, err := lockedfile.MutexAt(cached.download + ".lock").Lock()
	if err != nil {
		return
	}
	defer unlock()
	for _, path := range cached.damaged() {
		_ = modcache.RemoveAll(path)
	}
}

func (c cachedCopy) damaged() []string {
	var damaged []string
	declarationPath := c.download + ".mod"
	declaration, declarationErr := os.ReadFile(declarationPath)
	archivePath := c.download + ".zip"
	archive, err := zip.OpenReader(archivePath)
	if err != nil {
		if declarationErr == nil && !namesModule(declaration) {
			damaged = append(damaged, declarationPath)
		}
		// Without the archive nothing shows that the folder is damaged, and it may be all that there is offline.
		if errors.Is(err, zip.ErrFormat) {
			damaged = append(damaged, archivePath)
		}
		return damaged
	}
	defer archive.Close()

	for _, file := range archive.File {
		if file.Name == moduleFile && declarationErr == nil && crc32.ChecksumIEEE(declaration) != file.CRC32 {
			damaged = append(damaged, declarationPath)
		}
	}
	if holdsFiles(c.folder, archive.File) {
		return damaged
	}
	damaged = append(damaged, c.folder)
	if !unpacks(archive.File) {
		damaged = append(damaged, archivePath)
	}
	return damaged
}

// namesModule accepts any language version, since one that is too new is no damage.
func namesModule(declaration []byte) bool {
	file, err := modfile.ParseLegacy(declaration, moduleFile)
	return err == nil && file.Module != ""
}

// holdsFiles compares checksums, which is much cheaper than unpacking.
func holdsFiles(folder string, files []*zip.File) bool {
	for _, file := range files {
		if strings.HasSuffix(file.Name, "/") || !filepath.IsLocal(file.Name) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(folder, filepath.FromSlash(file.Name)))
		if err != nil || crc32.ChecksumIEEE(data) != file.CRC32 {
			return false
		}
	}
	return true
}

func unpacks(files []*zip.File) bool {
	for _, file := range files {
		content, err := file.Open()
		if err != nil {
			return false
		}
		_, err = io.Copy(io.Discard, io.LimitReader(content, maxSize))
		if errors.Join(err, content.Close()) != nil {
			return false
		}
	}
	return true
}
