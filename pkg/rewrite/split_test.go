package rewrite_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfrewire/tfrewire/internal/testkit/fixture"
	"github.com/tfrewire/tfrewire/pkg/graph"
	"github.com/tfrewire/tfrewire/pkg/rewrite"
)

func TestPreviewSplitSaysWhatGoesWhere(t *testing.T) {
	c := fixture.Load(t, filepath.Join(fixture.Root(t), "fixtures", "offline", "split-by-provider.txtar"))
	g := load(t, c.Repo(t))
	split := rewrite.Split{
		Unit: "stage/eks", Providers: []string{"helm", "kubernetes"}, Into: "stage/addons", Rest: "stage/cluster",
	}
	preview := must(rewrite.PreviewSplit(t.Context(), g, split))(t)
	if !slices.Equal(preview.Rest, []string{"aws_eks_cluster.this", "aws_eks_node_group.this"}) ||
		preview.Consumer != "stage/addons" || !slices.Equal(preview.Readers, []string{"stage/app"}) {
		t.Errorf("%+v", preview)
	}
	endpoint := rewrite.Crossing{Value: "aws_eks_cluster.this.endpoint", Output: "endpoint", Variable: "endpoint"}
	if !slices.Contains(preview.Crossings, endpoint) || !strings.Contains(preview.Diff, `+dependency "cluster" {`) {
		t.Errorf("%+v", preview)
	}

	split.Providers, split.Take = nil, []string{"aws_eks_node_group.this"}
	_, err := rewrite.PreviewSplit(t.Context(), g, split)
	if refusal, ok := errors.AsType[graph.Diagnostic](err); !ok || refusal.Code != "split-cycle" {
		t.Errorf("a cycle gave %v", err)
	}
}
