package backend_test

import (
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
	"github.com/tfrewire/tfrewire/internal/model/backend"
)

// locate reads `TYPE[@WORKSPACE] SETTINGS` for the unit live/app. In the settings, ROOT is the root and UNKNOWN a symbol.
// The setting ENV holds the environment.
func locate(t *testing.T, files *tree.Tree, text string) backend.Location {
	t.Helper()
	head, settings, _ := strings.Cut(text, " ")
	kind, workspace, _ := strings.Cut(head, "@")
	settings = strings.NewReplacer("ROOT", files.Abs("."), "UNKNOWN", eval.Unknown(eval.Origin{Kind: eval.Resource, Name: "x"}).AsString()).Replace(settings)
	expr, err := syntax.ParseExpression("test.hcl", []byte("{"+settings+"}"))
	if err != nil {
		t.Fatal(err)
	}
	value, err := eval.Constant(expr)
	env := map[string]string{}
	variables, _ := eval.Fields(eval.Field(value, "ENV"))
	for name, text := range variables {
		env[name] = eval.Text(text)
	}
	location, known := backend.Locate(files, backend.Config{Type: kind, Settings: value, Workspace: workspace, Dir: "live/app", Env: env})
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
		`pg@blue conn_str = "host=h password='p w' dbname=d", schema_name = "s"`:    "pg://h/d/s/states/blue",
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
	const same, maybe, apart = backend.Same, backend.Undecided, backend.Different
	files, s3 := emptyTree(t), `s3 bucket = "b", key = "k"`
	kube := `kubernetes secret_suffix = "s", `
	for _, c := range []struct {
		a, b string
		want backend.Relation
	}{
		{s3 + `, endpoint = "https://A.test:443/"`, s3 + `, endpoint = "a.test"`, same},
		{s3 + `, endpoint = "https://s3.eu-west-1.amazonaws.com"`, s3 + `, endpoint = "s3.amazonaws.com"`, same},
		{s3 + `, endpoint = "http://localhost:9000"`, s3 + `, endpoint = "http://127.0.0.1:9000"`, same},
		{s3 + `, endpoint = "http://a:9000"`, s3 + `, endpoint = "http://a:9001"`, apart},
		{s3 + `, endpoint = "http://a:9000"`, s3 + `, endpoint = "https://a"`, maybe},
		{s3 + `, endpoint = "http://a.test"`, s3 + `, endpoint = "http://192.0.2.1"`, maybe},
		{s3 + `, endpoint = "http://a.test"`, s3 + `, endpoint = "UNKNOWN"`, maybe},
		{s3 + `, endpoint = "http://a"`, s3 + `, ENV = { AWS_ENDPOINT_URL_S3 = "http://b" }`, apart},
		{s3 + `, region = "us-east-1"`, s3 + `, region = "us-gov-west-1"`, apart},
		{`s3 bucket = "b", key = "a//b/../k"`, `s3 bucket = "b", key = "a/k"`, same},
		{`s3 bucket = "b", key = "UNKNOWN/../k"`, `s3 bucket = "b", key = "a/k"`, maybe},
		{`oss bucket = "b", prefix = "/p"`, `oss bucket = "b", prefix = "p"`, same},
		{`oss bucket = "b", prefix = ""`, `oss bucket = "b"`, apart},
		{`consul path = "p", address = "https://c:8500"`, `consul path = "p", ENV = { CONSUL_HTTP_ADDR = "c:8500" }`, same},
		{`consul path = "p", address = "c:8500"`, `consul path = "p", address = "c.test:8500"`, maybe},
		{`http address = "https://H:443/s"`, `http ENV = { TF_HTTP_ADDRESS = "https://h/s" }`, same},
		{`http address = "https://h/s/"`, `http address = "http://h/s"`, maybe},
		{`http address = "https://h/s?id=1"`, `http address = "https://h/s?id=2"`, apart},
		{`http address = "https://h/UNKNOWN"`, `http address = "https://h/s"`, maybe},
		{`pg conn_str = "postgres://h:5432/d"`, `pg conn_str = "dbname=d user=u host='h'"`, same},
		{`pg conn_str = "postgres://u:UNKNOWN@h/d"`, `pg conn_str = "dbname=d", ENV = { PGHOST = "h" }`, same},
		{`pg conn_str = "postgres:///d?host=/a"`, `pg conn_str = "postgres:///d?host=/b"`, apart},
		{`pg conn_str = "postgres://h/d"`, `pg conn_str = "host=g UNKNOWN"`, maybe},
		{`pg conn_str = "postgres://h/d"`, `pg conn_str = "postgres:///d"`, maybe},
		{`pg schema_name = "a"`, `pg ENV = { PG_SCHEMA_NAME = "a" }`, same},
		{`pg `, `pg ENV = { PG_TABLE_NAME = "a" }`, apart},
		{kube + `config_path = "~/a", config_context = "c"`, kube + `config_path = "/h/a", ENV = { HOME = "/h" }`, same},
		{kube + `config_path = "a", config_context = "c"`, kube + `config_paths = ["b"], config_context = "c"`, apart},
		{kube + `config_path = "a"`, kube + `host = "h"`, maybe},
		{kube + `config_path = "a"`, kube + `config_context = "c"`, maybe},
		{kube + `config_context = "a"`, kube + `ENV = { KUBE_CTX = "b" }`, apart},
		{kube + `namespace = "n"`, kube + `ENV = { KUBE_NAMESPACE = "n" }`, same},
		{`cloud workspaces = { name = "w" }, ENV = { TF_CLOUD_HOSTNAME = "h" }`, `remote workspaces = { name = "w" }`, apart},
		{`remote workspaces = { name = "W" }`, `remote workspaces = { name = "w" }`, maybe},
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
		a, b := locate(t, files, c.a), locate(t, files, c.b)
		if got, back := a.Compare(b), b.Compare(a); got != c.want || back != c.want {
			t.Errorf("%s\n%s\nare %s, and the other way %s, want %s", c.a, c.b, got, back, c.want)
		}
		if c.want != apart && eval.KnownText(a.Key+b.Key) && a.Index() != b.Index() {
			t.Errorf("%s\n%s\nhave the indexes %s and %s", c.a, c.b, a.Index(), b.Index())
		}
		if c.want == same && a.Group() != b.Group() {
			t.Errorf("%s\n%s\nare in the groups %s and %s", c.a, c.b, a.Group(), b.Group())
		}
	}
}

func TestAnUnknownBackendMatchesNoOtherUnit(t *testing.T) {
	a, known := backend.Locate(nil, backend.Config{Type: "etcd", Dir: "a"})
	if b, _ := backend.Locate(nil, backend.Config{Type: "etcd", Dir: "b"}); known || a.Same(b) {
		t.Errorf("known is %v, and the locations are %v and %v", known, a, b)
	}
}
