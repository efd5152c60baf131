package backend

import (
	"regexp"
	"strings"
)

var pgCredentials = regexp.MustCompile(`\b(user|password|sslmode)\s*=\s*('[^']*'|\S*)`)

func init() {
	backends["pg"] = func(s settings) Location {
		database := s.ambient("conn_str", "PG_CONN_STR")
		if scheme, rest, isURL := strings.Cut(database, "://"); isURL && strings.HasPrefix(scheme, "postgres") {
			database, _, _ = strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
		} else {
			database = strings.Join(strings.Fields(pgCredentials.ReplaceAllString(database, "")), " ")
		}
		return Location{Store: database, Key: s.get("schema_name", "terraform_remote_state") + "/" + s.get("table_name", "states") + "/" + s.Workspace}
	}
}
