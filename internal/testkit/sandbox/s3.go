package sandbox

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// S3 is the sandbox's server. It honours conditional puts, so `use_lockfile = true` works, and an object at
// KEY.tflock is a held lock. It has no DynamoDB.
type S3 struct {
	URL string

	t         testing.TB
	buckets   []string
	store     *s3mem.Backend
	api       http.Handler
	intercept atomic.Pointer[Interceptor]
	// services, if set, answers all that is not for one of the buckets.
	services atomic.Pointer[httputil.ReverseProxy]
}

// Interceptor sees each S3 request, whose path is /BUCKET/KEY, and may pass it on to serve.
type Interceptor func(w http.ResponseWriter, r *http.Request, serve http.Handler)

func startS3(t testing.TB, buckets []string) *S3 {
	t.Helper()
	s := &S3{t: t, buckets: buckets, store: s3mem.New()}
	for _, bucket := range buckets {
		must(t, s.store.CreateBucket(bucket))
	}
	s.api = gofakes3.New(s.store).Server()
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

const (
	callerIdentity = `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/">` +
		`<GetCallerIdentityResult>` +
		`<Arn>arn:aws:iam::123456789012:user/test</Arn><UserId>TEST</UserId><Account>123456789012</Account>` +
		`</GetCallerIdentityResult></GetCallerIdentityResponse>`
	accessDenied = `<ErrorResponse><Error>` +
		`<Code>AccessDenied</Code><Message>The sandbox serves only S3.</Message>` +
		`</Error></ErrorResponse>`
	heldLock = `{"ID":"00000000-0000-0000-0000-000000000001","Operation":"OperationTypeApply","Who":"test@sandbox"}`
)

func (s *S3) serve(w http.ResponseWriter, r *http.Request) {
	intercept := s.intercept.Load()
	services := s.services.Load()
	bucket, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	switch {
	case services != nil && strings.HasSuffix(r.URL.Hostname(), ".127.0.0.1") && r.Method != http.MethodConnect:
		// S3 Control puts the account before the endpoint, so its request comes to this server as the proxy:
		// http://123456789012.127.0.0.1:PORT/v20180820/tags/...
		services.ServeHTTP(w, r)
	case r.Method == http.MethodConnect || r.URL.IsAbs():
		http.Error(w, "nothing leaves the sandbox", http.StatusForbidden)
	case services != nil && !slices.Contains(s.buckets, bucket):
		services.ServeHTTP(w, r)
	case r.Method == http.MethodPost && r.URL.Path == "/" && r.FormValue("Action") == "GetCallerIdentity":
		_, _ = io.WriteString(w, callerIdentity)
	case r.Method == http.MethodPost && r.URL.Path == "/":
		http.Error(w, accessDenied, http.StatusForbidden)
	case intercept != nil && *intercept != nil:
		(*intercept)(w, r, s.api)
	default:
		s.api.ServeHTTP(w, r)
	}
}

// Intercept lets a test delay, fail or count requests, until it is called with nil.
func (s *S3) Intercept(intercept Interceptor) { s.intercept.Store(&intercept) }

// Get gives the object at BUCKET/KEY, and whether it exists.
func (s *S3) Get(name string) ([]byte, bool) {
	s.t.Helper()
	bucket, key, _ := strings.Cut(name, "/")
	object, err := s.store.GetObject(bucket, key, nil)
	if gofakes3.HasErrorCode(err, gofakes3.ErrNoSuchKey) {
		return nil, false
	}
	must(s.t, err)
	data, err := io.ReadAll(object.Contents)
	must(s.t, err)
	must(s.t, object.Contents.Close())
	return data, true
}

// Put writes the object at BUCKET/KEY.
func (s *S3) Put(name string, data []byte) {
	s.t.Helper()
	bucket, key, _ := strings.Cut(name, "/")
	_, err := s.store.PutObject(bucket, key, map[string]string{}, bytes.NewReader(data), int64(len(data)), nil)
	must(s.t, err)
}

// Lock holds the lock of the state at BUCKET/KEY, as another person's apply would, until unlock is called.
func (s *S3) Lock(name string) (unlock func()) {
	s.t.Helper()
	s.Put(name+".tflock", []byte(heldLock))
	return func() { s.Delete(name + ".tflock") }
}

// Delete removes the object at BUCKET/KEY.
func (s *S3) Delete(name string) {
	s.t.Helper()
	bucket, key, _ := strings.Cut(name, "/")
	_, err := s.store.DeleteObject(bucket, key)
	must(s.t, err)
}

// List gives every object as BUCKET/KEY.
func (s *S3) List() []string {
	s.t.Helper()
	var names []string
	for _, bucket := range s.buckets {
		objects, err := s.store.ListBucket(bucket, nil, gofakes3.ListBucketPage{})
		must(s.t, err)
		for _, object := range objects.Contents {
			names = append(names, bucket+"/"+object.Key)
		}
	}
	return names
}

// Empty deletes every object, and all that a provider has created.
func (s *S3) Empty() {
	s.t.Helper()
	if services := s.services.Load(); services != nil {
		services.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/moto-api/reset", nil))
	}
	for _, name := range s.List() {
		s.Delete(name)
	}
}
