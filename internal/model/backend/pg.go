package backend

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/tfrewire/tfrewire/internal/hcl/eval"
)

func init() {
	backends["pg"] = func(s settings) Location {
		schema := s.get("schema_name", cmp.Or(s.Env["PG_SCHEMA_NAME"], "terraform_remote_state"))
		table := s.get("table_name", cmp.Or(s.Env["PG_TABLE_NAME"], "states"))
		return Location{Store: s.pgDatabase(), Key: schema + "/" + table + "/" + s.Workspace}
	}
}

// pgConnection is the parameters of a connection string.
type pgConnection struct {
	named map[string]string
	// unknown holds the symbols that stand for whole parameters.
	unknown string
}

// pgDatabase gives HOST[:PORT]/DATABASE for both forms of a connection string.
func (s settings) pgDatabase() string {
	text := s.ambient("conn_str", "PG_CONN_STR")
	var c pgConnection
	if scheme, rest, isURL := strings.Cut(text, "://"); isURL && strings.HasPrefix(scheme, "postgres") {
		c = parsePgURL(rest)
	} else {
		c = parsePgKeywords(text)
	}
	if c.unknown != "" {
		// "host=a ${more}" may name any database, so nothing of the result is known.
		stated := eval.Strings(c.unknown, c.named["host"], c.named["port"], c.named["dbname"])
		return eval.Derive("conn_str", stated).AsString()
	}
	host := cmp.Or(c.named["host"], s.variable("PGHOST"))
	if !strings.HasPrefix(host, "/") {
		host = lower(host)
	}
	if port := cmp.Or(c.named["port"], s.Env["PGPORT"], "5432"); port != "5432" {
		host += ":" + port
	}
	return host + "/" + cmp.Or(c.named["dbname"], s.variable("PGDATABASE"))
}

var pgHostAndPort = regexp.MustCompile(`^([^,]*):([^:\]]+)$`)

// parsePgURL reads USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, any part of which may hold a symbol.
func parsePgURL(text string) pgConnection {
	c := pgConnection{named: map[string]string{}}
	location, query, _ := strings.Cut(text[strings.LastIndex(text, "@")+1:], "?")
	host, database, hasDatabase := strings.Cut(location, "/")
	if !hasDatabase && !eval.KnownText(host) {
		c.unknown = symbolsIn(host)
	}
	c.named["host"], c.named["dbname"] = unescaped(host), unescaped(database)
	if parts := pgHostAndPort.FindStringSubmatch(host); parts != nil {
		c.named["host"], c.named["port"] = unescaped(parts[1]), parts[2]
	}
	// postgres:///tf?host=/cloudsql/prod
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		c.named[name] = unescaped(value)
		c.unknown += symbolsIn(name)
	}
	return c
}

var pgKeyword = regexp.MustCompile(`(\w+)\s*=\s*(?:'((?:\\.|[^'\\])*)'|(\S*))`)

// parsePgKeywords reads host=HOST dbname='DATABASE'.
func parsePgKeywords(text string) pgConnection {
	c := pgConnection{named: map[string]string{}, unknown: symbolsIn(pgKeyword.ReplaceAllString(text, ""))}
	for _, parts := range pgKeyword.FindAllStringSubmatch(text, -1) {
		c.named[parts[1]] = parts[2] + parts[3]
	}
	return c
}

func symbolsIn(text string) string {
	_, symbols := eval.Split(text)
	return strings.Join(symbols, "")
}

func unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
