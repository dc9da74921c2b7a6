// Package fields maps the names of a log's fields to their roles in a request.
package fields

// Roles are the roles that a user can give a field.
var Roles = []string{
	"time", "end_time", "method", "url", "host", "path", "query", "request", "status", "duration", "duration_ms",
	"user", "client", "account", "token", "api_user", "if_none_match", "etag", "retry_after", "user_agent", "state",
}
