package sandbox

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Kubernetes is a real API server on loopback, with no node.
type Kubernetes struct {
	t          testing.TB
	url, token string
	client     *http.Client
}

// useKubernetes starts an API server, and tells the case's code of it in var.kube_host, kube_ca and kube_token.
func (s *Sandbox) useKubernetes() {
	t, dir := s.t, s.t.TempDir()
	t.Helper()
	store, peers := "http://"+freeAddress(t), "http://"+freeAddress(t)
	startServer(t, installed("kube", "bin", "etcd"), "--data-dir", filepath.Join(dir, "etcd"),
		"--listen-client-urls", store, "--advertise-client-urls", store, "--listen-peer-urls", peers,
		"--initial-advertise-peer-urls", peers, "--initial-cluster", "default="+peers, "--unsafe-no-fsync")

	address := freeAddress(t)
	host, port, err := net.SplitHostPort(address)
	must(t, err)
	k := &Kubernetes{t: t, url: "https://" + address, token: "sandbox-admin-token"}
	tokens, key := filepath.Join(dir, "tokens.csv"), filepath.Join(dir, "accounts.key")
	must(t, os.WriteFile(tokens, []byte(k.token+",admin,admin,system:masters\n"), 0o600))
	must(t, os.WriteFile(key, newKey(t), 0o600))
	startServer(t, installed("kube", "bin", "kube-apiserver"), "--etcd-servers", store,
		"--bind-address", host, "--advertise-address", host, "--secure-port", port, "--cert-dir", dir,
		"--token-auth-file", tokens, "--service-account-key-file", key, "--service-account-signing-key-file", key,
		"--service-account-issuer", k.url, "--service-cluster-ip-range", "10.0.0.0/24",
		"--endpoint-reconciler-type", "none")
	await(t, "kube-apiserver", address)

	authority, err := os.ReadFile(filepath.Join(dir, "apiserver.crt"))
	must(t, err)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(authority)
	k.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
	for deadline := time.Now().Add(timeout); k.UID("namespaces/default") == ""; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("kube-apiserver made no default namespace")
		}
	}
	s.Kubernetes = k
	s.env = append(s.env, "TF_VAR_kube_host="+k.url, "TF_VAR_kube_token="+k.token, "TF_VAR_kube_ca="+string(authority))
}

func newKey(t testing.TB) []byte {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	encoded, err := x509.MarshalECPrivateKey(key)
	must(t, err)
	return pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: encoded})
}

// UID gives that of an object of the core API, such as namespaces/default/configmaps/auth, or "" if there is none.
func (k *Kubernetes) UID(object string) string {
	k.t.Helper()
	request, err := http.NewRequestWithContext(k.t.Context(), http.MethodGet, k.url+"/api/v1/"+object, nil)
	must(k.t, err)
	request.Header.Set("Authorization", "Bearer "+k.token)
	response, err := k.client.Do(request)
	must(k.t, err)
	defer func() { _ = response.Body.Close() }()
	var found struct{ Metadata struct{ UID string } }
	must(k.t, json.NewDecoder(response.Body).Decode(&found))
	return found.Metadata.UID
}
