package backend_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/backend"
	"github.com/tfrewire/tfrewire/internal/eval"
	"github.com/tfrewire/tfrewire/internal/syntax"
	"github.com/tfrewire/tfrewire/internal/tree"
)

// locate reads `TYPE[@WORKSPACE] SETTINGS` for the unit live/app. In the settings, ROOT is the root and UNKNOWN a symbol.
func locate(t *testing.T, files *tree.Tree, text string) backend.Location {
	t.Helper()
	head, settings, _ := strings.Cut(text, " ")
	kind, workspace, _ := strings.Cut(head, "@")
	settings = strings.NewReplacer("ROOT", files.Abs("."), "UNKNOWN", eval.Unknown("x").AsString()).Replace(settings)
	expr, err := syntax.ParseExpression("test.hcl", []byte("{"+settings+"}"))
	if err != nil {
		t.Fatal(err)
	}
	value, err := eval.Constant(expr)
	location, known := backend.Locate(files, backend.Config{Type: kind, Settings: value, Workspace: workspace, Dir: "live/app"})
	if err != nil || !known {
		t.Fatalf("%s: known is %v, %v", text, known, err)
	}
	return location
}

func emptyTree(t *testing.T) *tree.Tree {
	t.Helper()
	files, err := tree.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestWhereEachBackendKeepsAState(t *testing.T) {
	files := emptyTree(t)
	for text, want := range map[string]string{
		`local `:                               "local:live/app/terraform.tfstate",
		`local path = "../vpc/s"`:              "local:live/vpc/s",
		`local path = "ROOT/.state/s"`:         "local:.state/s",
		`local path = "UNKNOWN/s"`:             "local:${x}/s",
		`local@blue path = "unused"`:           "local:live/app/terraform.tfstate.d/blue/terraform.tfstate",
		`local@blue workspace_dir = "../w"`:    "local:live/w/blue/terraform.tfstate",
		`s3 bucket = "b", key = "a/k"`:         "s3://b/a/k",
		`s3@blue bucket = "b", key = "k"`:      "s3://b/env:/blue/k",
		`s3 bucket = "b"`:                      "s3://b/${the key that the code of live/app leaves empty}",
		`gcs bucket = "b"`:                     "gcs://b/default.tfstate",
		`gcs@blue bucket = "b", prefix = "p/"`: "gcs://b/p/blue.tfstate",
		`consul address = "c", path = "p"`:     "consul://c/p",
		`consul@blue path = "p"`:               "consul://${the environment variable CONSUL_HTTP_ADDR}/p-env:blue",
		`http address = "https://u:pw@h/s"`:    "http:https://h/s",
		`kubernetes secret_suffix = "s"`:       "kubernetes://default/tfstate-default-s",
		`oss bucket = "b"`:                     "oss://b/env:/terraform.tfstate",
		`cos bucket = "b", prefix = "p"`:       "cos://b/p/terraform.tfstate",

		`s3 bucket = "b", key = "k", workspace_key_prefix = "w"`:                    "s3://b/k",
		`s3@blue bucket = "b", key = "k", workspace_key_prefix = "w"`:               "s3://b/w/blue/k",
		`s3@blue bucket = "b", key = "k", workspace_key_prefix = ""`:                "s3://b/blue/k",
		`azurerm storage_account_name = "a", container_name = "c", key = "k"`:       "azurerm://a/c/k",
		`azurerm@blue storage_account_name = "a", container_name = "c", key = "k"`:  "azurerm://a/c/kenv:blue",
		`kubernetes@blue secret_suffix = "s", namespace = "n"`:                      "kubernetes://n/tfstate-blue-s",
		`oss@blue bucket = "b", prefix = "p", key = "k"`:                            "oss://b/p/blue/k",
		`cos@blue bucket = "b", prefix = "p", key = "k"`:                            "cos://b/p/blue/k",
		`pg conn_str = "postgres://u:pw@h/db?sslmode=disable"`:                      "pg://h/db/terraform_remote_state/states/default",
		`pg@blue conn_str = "host=h password='p w' dbname=d", schema_name = "s"`:    "pg://host=h dbname=d/s/states/blue",
		`remote organization = "o", workspaces = { name = "w" }`:                    "remote://app.terraform.io/o/w",
		`remote@blue organization = "o", workspaces = [{ prefix = "app-" }]`:        "remote://app.terraform.io/o/app-blue",
		`cloud@blue hostname = "h", organization = "o", workspaces = { tags = [] }`: "remote://h/o/blue",
	} {
		if got := locate(t, files, text).String(); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestWhichSettingsTellStatesApart(t *testing.T) {
	const same, maybe, apart = "same", "maybe", "apart"
	files, s3 := emptyTree(t), `s3 bucket = "b", key = "k"`
	for _, c := range [][3]string{
		{s3 + `, region = "r1", profile = "p", encrypt = true`, s3 + `, region = "r2"`, same},
		{s3, s3 + `, endpoint = "http://a"`, same},
		{s3 + `, endpoints = { s3 = "http://a" }`, s3 + `, endpoint = "http://a"`, same},
		{s3 + `, endpoints = { s3 = "http://a" }`, s3 + `, endpoint = "http://b"`, apart},
		{`s3@blue bucket = "b", key = "k"`, `s3 bucket = "b", key = "env:/blue/k"`, same},
		{`s3@blue bucket = "b", key = "k"`, s3, apart},
		{`s3 bucket = "UNKNOWN", key = "k"`, `s3 bucket = "UNKNOWN", key = "k"`, same},
		{`s3 bucket = "UNKNOWN", key = "k"`, s3, maybe},
		{`s3 bucket = "prod-UNKNOWN", key = "k"`, `s3 bucket = "stage-UNKNOWN", key = "k"`, apart},
		{`oss bucket = "b", prefix = "p", key = "k"`, `cos bucket = "b", prefix = "p", key = "k"`, apart},
		{`gcs bucket = "b", prefix = "/p/"`, `gcs bucket = "b", prefix = "p"`, same},
		{`consul path = "p", datacenter = "a"`, `consul path = "p", datacenter = "b"`, apart},
		{`kubernetes secret_suffix = "s", config_context = "a"`, `kubernetes secret_suffix = "s", config_context = "b"`, apart},
		{`pg conn_str = "postgres://a:1@h/db"`, `pg conn_str = "postgresql://b:2@h/db"`, same},
		{`pg schema_name = "a"`, `pg schema_name = "b"`, apart},
		{`cloud organization = "o", workspaces = { name = "w" }`, `remote organization = "o", workspaces = { name = "w" }`, same},
	} {
		a, b, got := locate(t, files, c[0]), locate(t, files, c[1]), apart
		if a.Same(b) {
			got = same
		} else if a.CouldBe(b) {
			got = maybe
		}
		if got != c[2] {
			t.Errorf("%s\n%s\nare %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestAnUnknownBackendMatchesNoOtherUnit(t *testing.T) {
	a, known := backend.Locate(nil, backend.Config{Type: "etcd", Dir: "a"})
	if b, _ := backend.Locate(nil, backend.Config{Type: "etcd", Dir: "b"}); known || a.Same(b) {
		t.Errorf("known is %v, and the locations are %v and %v", known, a, b)
	}
}
