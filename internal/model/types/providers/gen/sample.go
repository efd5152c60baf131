package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// schemaOf gives the `providers schema -json` output of one release. It is cached, since a release never
// changes and is hundreds of megabytes to install.
func schemaOf(provider, version string) ([]byte, error) {
	home, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	cached := filepath.Join(home, "tfrewire", "schemas", provider+"-"+version+".json")
	if schema, err := os.ReadFile(cached); err == nil {
		return schema, nil
	}
	log.Printf("installing %s %s", provider, version)
	schema, err := sample(provider, version)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(cached), 0o755); err != nil {
		return nil, err
	}
	return schema, os.WriteFile(cached, schema, 0o644)
}

// sample installs a release in a scratch directory, asks it for its schema, and deletes it.
func sample(provider, version string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "tfrewire-provider-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := install(scratch, provider, version); err != nil {
		return nil, err
	}
	config := fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = \"hashicorp/%[1]s\" }\n  }\n}\n", provider)
	if err := os.WriteFile(filepath.Join(scratch, "main.tf"), []byte(config), 0o644); err != nil {
		return nil, err
	}
	if _, err := run(scratch, "tofu", "init", "-input=false", "-plugin-dir=mirror"); err != nil {
		return nil, err
	}
	return run(scratch, "tofu", "providers", "schema", "-json")
}

// install puts a release in scratch/mirror. The packages keep their binary in several different places.
func install(scratch, provider, version string) error {
	name, prefix := "terraform-provider-"+provider, filepath.Join(scratch, "prefix")
	if _, err := run(scratch, "micromamba", "create", "-y", "-q", "--no-deps", "-p", prefix, "-c", "conda-forge", name+"=="+version); err != nil {
		return err
	}
	var binary string
	err := filepath.WalkDir(prefix, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasPrefix(entry.Name(), name) && filepath.Ext(file) != ".json" {
			binary = file
		}
		return err
	})
	if err != nil {
		return err
	}
	if binary == "" {
		return fmt.Errorf("the package %s %s holds no provider", name, version)
	}
	mirror := filepath.Join(scratch, "mirror", "registry.opentofu.org", "hashicorp", provider, version, runtime.GOOS+"_"+runtime.GOARCH)
	if err := os.MkdirAll(mirror, 0o755); err != nil {
		return err
	}
	return os.Rename(binary, filepath.Join(mirror, name+"_v"+version))
}

func run(scratch, program string, args ...string) ([]byte, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = scratch, &stderr
	// The package cache goes away with the scratch directory: one release can fill a gigabyte.
	cmd.Env = append(os.Environ(), "CONDA_PKGS_DIRS="+filepath.Join(scratch, "packages"), "CHECKPOINT_DISABLE=1", "AWS_EC2_METADATA_DISABLED=true")
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return stdout, nil
}
