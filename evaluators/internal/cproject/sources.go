package cproject

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/attune/attune/core/usage"
	"github.com/attune/attune/evaluators/internal/setting"
	"github.com/attune/attune/internal/paths"
)

// CheckFiles refuses a key's names unless each is a different file, relative to dir.
func CheckFiles(dir, key string, names []string) error {
	var seen []os.FileInfo
	for _, name := range names {
		if strings.ContainsAny(name, "\r\n") {
			return setting.Errorf(key, "%q holds a line break", name)
		}
		info, err := FindFile(dir, key, name)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			return setting.Errorf(key, "%q is a folder; name the files in it", name)
		case slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }):
			return setting.Errorf(key, "names the file %q twice", name)
		}
		seen = append(seen, info)
	}
	return nil
}

// FindFile looks for a file that a key names. If there is none, the error suggests a similar name.
func FindFile(dir, key, name string) (os.FileInfo, error) {
	info, err := os.Stat(paths.Within(dir, name))
	if err != nil {
		return nil, setting.Errorf(key, "cannot find %q in %s%s", name, dir, suggestFile(dir, name))
	}
	return info, nil
}

func suggestFile(dir, name string) string {
	entries, _ := os.ReadDir(filepath.Dir(paths.Within(dir, name))) // Without the folder, there is no suggestion.
	var similar []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == filepath.Ext(name) {
			similar = append(similar, filepath.Join(filepath.Dir(name), entry.Name()))
		}
	}
	if similar == nil {
		return ""
	}
	return usage.Suggest(name, similar)
}

// AsArgument keeps a compiler from taking a file's name for a flag or a file of flags.
func AsArgument(name string) string {
	if strings.HasPrefix(name, "-") || strings.HasPrefix(name, "@") {
		return "./" + name
	}
	return name
}

// ObjectStems names each object, without ".o", after its source. Sources of one name keep their
// folders, and then their extensions, to tell them apart.
func ObjectStems(names []string) []string {
	forms := []func(string) string{
		func(name string) string { return strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)) },
		func(name string) string { return strings.TrimSuffix(LocalPath(name), filepath.Ext(name)) },
		LocalPath,
	}
	stems := make([]string, len(names))
	for _, form := range forms {
		uses := map[string]int{}
		for _, stem := range stems {
			uses[stem]++
		}
		for i, stem := range stems {
			if stem == "" || uses[stem] > 1 {
				stems[i] = form(names[i])
			}
		}
	}
	return stems
}

// LocalPath turns a path into one that stays within a folder.
func LocalPath(path string) string {
	return strings.ReplaceAll(strings.TrimPrefix(filepath.Clean(path), "/"), "../", "__/")
}

// CommonFolder returns the deepest folder that holds all the files, whose paths are clean and absolute.
func CommonFolder(files []string) string {
	if len(files) == 0 {
		return ""
	}
	folder := filepath.Dir(files[0])
	for _, file := range files {
		for folder != "/" && !strings.HasPrefix(file, folder+"/") {
			folder = filepath.Dir(folder)
		}
	}
	return folder
}

// PathsAmong returns a function that gives a file's path from the deepest folder that holds all of some files.
func PathsAmong(all []string) func(file string) string {
	root := CommonFolder(all)
	return func(file string) string { return strings.TrimPrefix(strings.TrimPrefix(file, root), "/") }
}

// PortablePaths is [PathsAmong] for the sources of a project in a folder. Those inside it and those
// outside, such as a vendor's kit, are taken apart, so that no path names the checkout.
func PortablePaths(all []string, folder string) func(file string) string {
	isInside := func(path string) bool { return strings.HasPrefix(path, filepath.Clean(folder)+"/") }
	var inside, outside []string
	for _, file := range all {
		if isInside(file) {
			inside = append(inside, file)
		} else {
			outside = append(outside, file)
		}
	}
	pathInside := PathsAmong(inside)
	pathOutside := PathsAmong(outside)
	return func(file string) string {
		if isInside(file) {
			return pathInside(file)
		}
		return pathOutside(file)
	}
}
