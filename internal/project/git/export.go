package git

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
)

// entry is a file or a symbolic link in a commit.
type entry struct {
	path, hash string
	link       bool
}

// Files lists the files and symbolic links in rev's tree. Submodules are left out.
func (r *Repo) Files(ctx context.Context, rev string) ([]string, error) {
	entries, err := r.tree(ctx, rev)
	paths := make([]string, len(entries))
	for i, e := range entries {
		paths[i] = e.path
	}
	return paths, err
}

func (r *Repo) tree(ctx context.Context, rev string) ([]entry, error) {
	hash, err := r.Resolve(ctx, rev)
	if err != nil {
		return nil, err
	}
	out, err := r.run(ctx, "ls-tree", "-r", "-z", "--full-tree", hash)
	var entries []entry
	for _, record := range records(out) {
		info, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(info); fields[1] == "blob" {
			entries = append(entries, entry{path: name, hash: fields[2], link: fields[0] == "120000"})
		}
	}
	return entries, err
}

// Export writes rev's files into the folder dest, as they are stored: attributes such as
// export-ignore do not apply. With paths, it writes only those files and folders, and what
// symbolic links in them lead to; a path that rev lacks is no error. Links that lead out of dest,
// or nowhere, are left out. Exporting more of one revision into the same folder is allowed.
func (r *Repo) Export(ctx context.Context, rev, dest string, paths ...string) error {
	entries, err := r.tree(ctx, rev)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dest)
	if err != nil {
		return err
	}
	defer root.Close()
	if len(paths) == 0 {
		paths = []string{"."}
	}
	links := map[string]string{}
	for len(paths) > 0 {
		var wanted []entry
		wanted, entries = partition(entries, paths)
		paths = nil
		err := r.readBlobs(ctx, wanted, func(e entry, content io.Reader) error {
			if !e.link {
				return writeFile(root, e.path, content)
			}
			target, err := io.ReadAll(content)
			links[e.path] = string(target)
			paths = append(paths, path.Join(path.Dir(e.path), string(target)))
			return err
		})
		if err != nil {
			return err
		}
	}
	return writeLinks(root, links)
}

// partition splits off the entries at or under the paths, and the links on the way to them.
func partition(entries []entry, paths []string) (wanted, rest []entry) {
	named, onTheWay := map[string]bool{}, map[string]bool{}
	for _, p := range paths {
		named[path.Clean(p)] = true
		for _, dir := range lineage(path.Clean(p)) {
			onTheWay[dir] = true
		}
	}
	for _, e := range entries {
		if (e.link && onTheWay[e.path]) || slices.ContainsFunc(lineage(e.path), func(p string) bool { return named[p] }) {
			wanted = append(wanted, e)
		} else {
			rest = append(rest, e)
		}
	}
	return wanted, rest
}

// lineage returns a path and each folder above it.
func lineage(p string) []string {
	paths := []string{p}
	for ; path.Dir(p) != p; p = path.Dir(p) {
		paths = append(paths, path.Dir(p))
	}
	return paths
}

func (r *Repo) readBlobs(ctx context.Context, entries []entry, use func(entry, io.Reader) error) error {
	var hashes, stderr bytes.Buffer
	for _, e := range entries {
		hashes.WriteString(e.hash + "\n")
	}
	cmd := r.command(ctx, nil, "cat-file", "--batch")
	cmd.Stdin, cmd.Stderr = &hashes, &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	err = readBatch(bufio.NewReader(stdout), entries, use)
	if err != nil {
		stdout.Close() // or git would wait for ever to write the rest
	}
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return failure(ctx, "cat-file", &stderr, err)
	}
	return nil
}

func readBatch(batch *bufio.Reader, entries []entry, use func(entry, io.Reader) error) error {
	for _, e := range entries {
		var size int64
		if _, err := fmt.Fscanf(batch, e.hash+" blob %d\n", &size); err != nil {
			return fmt.Errorf("this clone lacks the content of %s", e.path)
		}
		if err := use(e, io.LimitReader(batch, size)); err != nil {
			return err
		}
		if _, err := batch.Discard(len("\n")); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Close())
}

// writeLinks makes the links, then removes those that root cannot follow. Only then can it be
// told where one leads, since it may pass through others.
func writeLinks(root *os.Root, links map[string]string) error {
	for name, target := range links {
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.Symlink(target, name); err != nil && !errors.Is(err, os.ErrExist) {
			return err
		}
	}
	for name := range links {
		if _, err := root.Stat(name); err != nil {
			if err := root.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}
