// Package wholefile writes a file whole or not at all.
package wholefile

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// Write replaces the file at path with what write writes, once that has
// succeeded. A device or a pipe is written to as it is.
func Write(path string, write func(io.Writer) error) error {
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return cmp.Or(write(device), device.Close())
	}
	mode := os.FileMode(0o666)
	if err == nil {
		mode = existing.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	// os.CreateTemp would ignore the umask.
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), ".mopicheck-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err = cmp.Or(write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // the first error says more
	}
	return err
}
