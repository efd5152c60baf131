package convert_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/files/tree"
	"github.com/tfrewire/tfrewire/internal/model/graph"
	"github.com/tfrewire/tfrewire/internal/rewrite/convert"
)

// pair is a producer and a unit that reads it under try. Each field is a piece of HCL.
type pair struct {
	name string
	// producer and reader are the units' files, after their source. terraform goes in the producer's terraform block.
	producer, terraform, reader string
	// code is the producer's module, and lookup the attributes of the reader's block. Both have defaults.
	code, lookup string
	// kept is part of the reason, and warns the codes of the warnings about a lookup that converts.
	kept, warns string
}

func remoteState(config, more string) string {
	return fmt.Sprintf("remote_state {\nbackend = \"s3\"\nconfig = { %s }\n%s\n}\n", config, more)
}

func arguments(commands, more string) string {
	return fmt.Sprintf("extra_arguments \"x\" {\ncommands = [%s]\n%s\n}\n", commands, more)
}

func hook(kind, command string) string {
	return fmt.Sprintf("%s \"x\" {\ncommands = [%q]\nexecute = [\"tofu\", \"workspace\", \"select\", \"blue\"]\n}\n",
		kind, command)
}

func excluded(condition, action, more string) string {
	return fmt.Sprintf("exclude {\nif = %s\nactions = [%q]\n%s\n}\n", condition, action, more)
}

const (
	netKey      = `bucket = "b", key = "net"`
	generated   = `generate = { path = "backend.tf", if_exists = "overwrite" }`
	unoptimised = "disable_dependency_optimization = true"
	idOutput    = "output \"id\" {\nvalue = \"x\"\n}\n"
)

func (p pair) plan(t *testing.T) *convert.Result {
	files, err := tree.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var changes []tree.Change
	for name, text := range map[string]string{
		"stage/net/terragrunt.hcl": "terraform {\nsource = \"../../modules//net\"\n" + p.terraform + "}\n" + p.producer,
		"stage/app/terragrunt.hcl": "terraform {\nsource = \"../../modules//app\"\n}\n" + p.reader,
		"modules/net/main.tf":      cmp.Or(p.code, idOutput),
		"modules/nat/main.tf":      counted("0", "one(terraform_data.x[*].id)"),
		"modules/app/main.tf": "data \"terraform_remote_state\" \"net\" {\nbackend = \"s3\"\n" +
			cmp.Or(p.lookup, "config = { "+netKey+" }") + "\n}\n" +
			"output \"name\" {\nvalue = \"x-${try(data.terraform_remote_state.net.outputs.id, \"\")}\"\n}\n",
	} {
		changes = append(changes, tree.Change{Path: name, Data: []byte(text)})
	}
	result, err := convert.Plan(graph.Load(files.With(changes), graph.Options{}), convert.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func checkPairs(t *testing.T, pairs []pair) {
	for _, p := range pairs {
		t.Run(p.name, func(t *testing.T) {
			result := p.plan(t)
			row := result.Rows[0]
			if (row.Status == convert.Kept) != (p.kept != "") || !strings.Contains(row.Detail, p.kept) {
				t.Fatalf("it is %s: %s\nwant a reason with %q", row.Status, row.Detail, p.kept)
			}
			var codes []string
			for _, found := range result.Diagnostics {
				if found.Code == "producer-credentials" || found.Code == "ambient-workspace" {
					codes = append(codes, found.Code)
				}
				if strings.Contains(found.Detail, "SECRET") {
					t.Errorf("a secret is printed: %s", found.Detail)
				}
			}
			if got := strings.Join(codes, " "); got != p.warns {
				t.Errorf("it warns of %q, want %q", got, p.warns)
			}
		})
	}
}

func TestADependencyMustReadTheLookupsState(t *testing.T) {
	backend := func(settings string) string {
		return idOutput + "terraform {\nbackend \"s3\" {\n" + settings + "\n}\n}\n"
	}
	encrypted := func(method string) string {
		return idOutput + "terraform {\nencryption {\nstate {\nmethod = method." + method + ".a\n}\n}\n}\n"
	}
	direct, run := remoteState(netKey, generated), remoteState(netKey, generated+"\n"+unoptimised)
	key := arguments(`"init"`, `arguments = ["-backend-config=key=net"]`)
	const all, writing = `"init", "plan", "apply", "output"`, `"plan", "apply"`
	const blue, inBlue = `env_vars = { TF_WORKSPACE = "blue" }`, "workspace = \"blue\"\nconfig = { " + netKey + " }"
	const endpoint = `env_vars = { AWS_ENDPOINT_URL_S3 = "https://s3.test" }`
	const atEndpoint = "config = { " + netKey + `, endpoint = "https://s3.test" }`
	const cipher = `env_vars = { TF_ENCRYPTION = "state {}" }`
	override := "generate \"o\" {\npath = \"a_override.tf\"\nif_exists = \"overwrite\"\ncontents = <<EOT\n" +
		"terraform {\nbackend \"s3\" {\nbucket = \"b\"\nkey = \"net\"\n}\n}\nEOT\n}\n"
	checkPairs(t, []pair{
		{name: "ordinary", producer: direct},
		{name: "arguments and no remote_state", terraform: key, code: backend(`bucket = "b"`)},
		{name: "no generate", producer: remoteState(netKey, ""), code: backend("")},
		{name: "locking in the code", producer: remoteState(netKey, ""), code: backend("use_lockfile = true")},
		{name: "bucket in the code", producer: remoteState(`key = "net"`, ""), code: backend(`bucket = "b"`),
			kept: "takes bucket from"},
		{name: "region in the code", producer: remoteState(netKey, ""), code: backend(`region = "r"`),
			kept: unoptimised},
		{name: "bucket in the code, unoptimised", producer: remoteState(`key = "net"`, unoptimised),
			code: backend(`bucket = "b"`)},
		{name: "key overridden", producer: remoteState(`bucket = "b", key = "old"`, generated), terraform: key,
			kept: "would read s3://b/old"},
		{name: "key repeated", producer: direct, terraform: key},
		{name: "override file", producer: remoteState(`bucket = "b", key = "old"`, generated) + override,
			kept: "would read s3://b/old"},
		{name: "workspace, no remote_state", terraform: arguments(all, blue), lookup: inBlue,
			code: backend("bucket = \"b\"\nkey = \"net\"")},
		{name: "workspace", producer: direct, terraform: arguments(all, blue), lookup: inBlue, kept: unoptimised},
		{name: "workspace, unoptimised", producer: run, terraform: arguments(all, blue), lookup: inBlue},
		{name: "workspace not for output", producer: run, terraform: arguments(writing, blue), lookup: inBlue,
			kept: `read in "default"`},
		{name: "workspace for output alone", producer: run, terraform: arguments(`"output"`, blue),
			kept: `read in "blue"`},
		{name: "workspace in the key", producer: remoteState(`bucket = "b", key = "env:/blue/net"`, generated),
			lookup: inBlue},
		{name: "hook", producer: direct, terraform: hook("after_hook", "init"), kept: "selects a workspace"},
		{name: "hook not for output", producer: run, terraform: hook("before_hook", "plan"), kept: "selects a workspace"},
		{name: "endpoint", producer: direct, terraform: arguments(all, endpoint), lookup: atEndpoint, kept: "env_vars"},
		{name: "endpoint, unoptimised", producer: run, terraform: arguments(all, endpoint), lookup: atEndpoint},
		{name: "encrypted", producer: direct, code: encrypted("aes_gcm"), kept: unoptimised},
		{name: "encrypted, unoptimised", producer: run, code: encrypted("aes_gcm")},
		{name: "decrypted", producer: direct, code: encrypted("unencrypted")},
		{name: "encrypted by variable", producer: direct, terraform: arguments(all, cipher), kept: "TF_ENCRYPTION"},
		{name: "variable not for output", producer: run, terraform: arguments(writing, cipher), kept: "TF_ENCRYPTION"},
		{name: "variable, unoptimised", producer: run, terraform: arguments(all, cipher)},
		{name: "abspath", producer: remoteState(`bucket = "b", key = basename(abspath("."))`, unoptimised+"\n"+generated),
			kept: "abspath"},
		{name: "abspath of the parent", lookup: `config = { bucket = "b", key = "stage" }`,
			producer: remoteState(`bucket = "b", key = basename(abspath(".."))`, generated)},
	})
}

func TestExcludeOnEitherSide(t *testing.T) {
	direct, run := remoteState(netKey, generated), remoteState(netKey, generated+"\n"+unoptimised)
	const along, flag = "exclude_dependencies = true", "feature \"off\" {\ndefault = false\n}\n"
	checkPairs(t, []pair{
		{name: "reader", producer: direct, reader: excluded("true", "all", "")},
		{name: "reader with dependencies", producer: direct, reader: excluded("true", "all", along), kept: "leave out"},
		{name: "never", producer: direct, reader: excluded("false", "all", along)},
		{name: "by a feature", producer: direct, reader: flag + excluded("feature.off.value", "all", along),
			kept: "leave out"},
		{name: "by the environment", producer: direct, reader: excluded(`get_env("OFF", "") == "1"`, "all", along),
			kept: "leave out"},
		{name: "ordered already", producer: direct,
			reader: excluded("true", "all", along) + "dependencies {\npaths = [\"../net\"]\n}\n"},
		{name: "producer read directly", producer: direct + excluded("true", "all", "no_run = true")},
		{name: "producer out of a run of all", producer: run + excluded("true", "all", "")},
		{name: "producer never run", producer: run + excluded("true", "all", "no_run = true"), kept: "can stop"},
		{name: "producer's output", producer: run + excluded("true", "output", ""), kept: "can stop"},
		{name: "all but output", producer: run + excluded("true", "all_except_output", "no_run = true")},
	})
}

func counted(count, value string) string {
	return fmt.Sprintf("resource \"terraform_data\" \"x\" {\ncount = %s\n}\ndata \"a_b\" \"c\" {}\n"+
		"locals {\nid = %s\n}\noutput \"id\" {\nvalue = local.id\n}\n", count, value)
}

func TestAProducerMustHaveAnOutput(t *testing.T) {
	direct := remoteState(netKey, generated)
	const empty = "no output that is sure to be set"
	var pairs []pair
	for _, value := range []string{
		"try(terraform_data.x[0].id, null)",
		"one(terraform_data.x[*].id)",
		"length(terraform_data.x) > 0 ? terraform_data.x[0].id : null",
		"concat(terraform_data.x[*].id, [null])[0]",
	} {
		for count, kept := range map[string]string{"0": empty, "1": "", "data.a_b.c.n": empty} {
			pairs = append(pairs, pair{name: count + " " + value, producer: direct, code: counted(count, value), kept: kept})
		}
	}
	checkPairs(t, append(pairs,
		pair{name: "another fallback", producer: direct, code: counted("0", `try(terraform_data.x[0].id, "")`)},
		pair{name: "another output", producer: direct, code: counted("0", "null") + "output \"b\" {\nvalue = 1\n}\n"},
		pair{name: "unknown condition", producer: direct, code: counted("1", `data.a_b.c.on ? "a" : null`), kept: empty},
		pair{name: "nested", producer: direct, kept: empty,
			code: "module \"nat\" {\nsource = \"../nat\"\n}\n" + counted("1", "module.nat.id")},
	))
}

func TestOtherCredentialsGiveAWarning(t *testing.T) {
	with := func(setting string) string { return remoteState(netKey+", "+setting, generated) }
	lookup := func(setting string) string { return "config = { " + netKey + ", " + setting + " }" }
	direct := remoteState(netKey, generated)
	const role, warns = "iam_role = \"admin\"\n", "producer-credentials"
	checkPairs(t, []pair{
		{name: "iam_role", producer: direct + role, warns: warns},
		{name: "one iam_role", producer: direct + role, reader: role},
		{name: "profile", producer: with(`profile = "net"`), warns: warns},
		{name: "secret", producer: with(`access_key = "SECRET"`), warns: warns},
		{name: "the lookup's profile", producer: with(`profile = "net"`), lookup: lookup(`profile = "net"`)},
		{name: "the reader's profile", producer: with(`profile = "net"`),
			reader: remoteState(`bucket = "b", key = "app", profile = "net"`, generated)},
		{name: "one role spelled twice", producer: with(`assume_role = { role_arn = "r" }`),
			lookup: lookup(`role_arn = "r"`)},
		{name: "workspaces", producer: with(`workspace_key_prefix = "w"`), warns: "ambient-workspace"},
	})
}
