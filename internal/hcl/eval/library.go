package eval

import (
	"path"
	"strings"

	"github.com/hashicorp/go-cty-funcs/cidr"
	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfrewire/tfrewire/internal/base/memo"
	"github.com/tfrewire/tfrewire/internal/hcl/syntax"
)

// library is Terraform's pure functions. Those in functions.go are the ones that no library offers.
var library = map[string]function.Function{
	"abs":      stdlib.AbsoluteFunc,
	"ceil":     stdlib.CeilFunc,
	"floor":    stdlib.FloorFunc,
	"log":      stdlib.LogFunc,
	"max":      stdlib.MaxFunc,
	"min":      stdlib.MinFunc,
	"parseint": stdlib.ParseIntFunc,
	"pow":      stdlib.PowFunc,
	"signum":   stdlib.SignumFunc,

	"chomp":       stdlib.ChompFunc,
	"format":      stdlib.FormatFunc,
	"formatlist":  stdlib.FormatListFunc,
	"indent":      stdlib.IndentFunc,
	"join":        stdlib.JoinFunc,
	"lower":       stdlib.LowerFunc,
	"regex":       stdlib.RegexFunc,
	"regexall":    stdlib.RegexAllFunc,
	"split":       stdlib.SplitFunc,
	"strrev":      stdlib.ReverseFunc,
	"substr":      stdlib.SubstrFunc,
	"title":       stdlib.TitleFunc,
	"trim":        stdlib.TrimFunc,
	"trimprefix":  stdlib.TrimPrefixFunc,
	"trimspace":   stdlib.TrimSpaceFunc,
	"trimsuffix":  stdlib.TrimSuffixFunc,
	"upper":       stdlib.UpperFunc,
	"formatdate":  stdlib.FormatDateFunc,
	"timeadd":     stdlib.TimeAddFunc,
	"startswith":  predicate(strings.HasPrefix),
	"endswith":    predicate(strings.HasSuffix),
	"strcontains": predicate(strings.Contains),
	"replace":     simple(cty.String, replace, cty.String, cty.String, cty.String),

	"chunklist":       stdlib.ChunklistFunc,
	"coalesce":        collection.CoalesceFunc,
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"contains":        stdlib.ContainsFunc,
	"distinct":        stdlib.DistinctFunc,
	"element":         stdlib.ElementFunc,
	"flatten":         stdlib.FlattenFunc,
	"keys":            stdlib.KeysFunc,
	"merge":           stdlib.MergeFunc,
	"range":           stdlib.RangeFunc,
	"reverse":         stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      stdlib.SetProductFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"values":          stdlib.ValuesFunc,
	"zipmap":          stdlib.ZipmapFunc,
	"length":          simple(cty.Number, length, cty.DynamicPseudoType),
	"index":           simple(cty.Number, position, cty.DynamicPseudoType, cty.DynamicPseudoType),
	"one":             simple(cty.DynamicPseudoType, one, cty.DynamicPseudoType),
	"sum":             simple(cty.Number, sum, cty.List(cty.Number)),
	"transpose":       simple(cty.Map(cty.List(cty.String)), transpose, cty.Map(cty.List(cty.String))),
	"matchkeys": simple(cty.DynamicPseudoType, matchKeys,
		cty.List(cty.DynamicPseudoType), cty.List(cty.String), cty.List(cty.String)),
	"alltrue": simple(cty.Bool, allTrue, cty.List(cty.Bool)),
	"anytrue": simple(cty.Bool, anyTrue, cty.List(cty.Bool)),

	"base64decode": encoding.Base64DecodeFunc,
	"base64encode": encoding.Base64EncodeFunc,
	"urlencode":    encoding.URLEncodeFunc,
	"csvdecode":    stdlib.CSVDecodeFunc,
	"jsonencode":   stdlib.JSONEncodeFunc,
	"yamlencode":   yaml.YAMLEncodeFunc,
	"jsondecode":   decoder(stdlib.JSONDecodeFunc, checkJSON),
	"yamldecode":   decoder(yaml.YAMLDecodeFunc, checkYAML),

	"md5":          crypto.Md5Func,
	"sha1":         crypto.Sha1Func,
	"sha256":       crypto.Sha256Func,
	"sha512":       crypto.Sha512Func,
	"uuidv5":       uuid.V5Func,
	"base64sha256": inBase64(crypto.Sha256Func),
	"base64sha512": inBase64(crypto.Sha512Func),
	"timecmp":      simple(cty.Number, compareTimes, cty.String, cty.String),
	"cidrhost":     cidr.HostFunc,
	"cidrnetmask":  cidr.NetmaskFunc,
	"cidrsubnet":   cidr.SubnetFunc,
	"cidrsubnets":  cidr.SubnetsFunc,
	"basename":     filesystem.BasenameFunc,
	"pathexpand":   filesystem.PathExpandFunc,
	// The library's dirname gives backslashes on Windows.
	"dirname": simple(cty.String, func(args []cty.Value) (cty.Value, error) {
		return cty.StringVal(path.Dir(args[0].AsString())), nil
	}, cty.String),

	"tobool":       stdlib.MakeToFunc(cty.Bool),
	"tonumber":     stdlib.MakeToFunc(cty.Number),
	"tostring":     stdlib.MakeToFunc(cty.String),
	"tolist":       stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
	"tomap":        stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
	"toset":        stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	"sensitive":    stdlib.MakeToFunc(cty.DynamicPseudoType),
	"nonsensitive": stdlib.MakeToFunc(cty.DynamicPseudoType),
}

func simple(result cty.Type, impl func([]cty.Value) (cty.Value, error), types ...cty.Type) function.Function {
	params := make([]function.Parameter, len(types))
	for i, kind := range types {
		params[i] = function.Parameter{Type: kind, AllowDynamicType: true}
	}
	return function.New(&function.Spec{
		Params: params,
		Type:   function.StaticReturnType(result),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

func predicate(holds func(string, string) bool) function.Function {
	return simple(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

// decoder decodes each document once, since every unit of an environment reads the same files.
func decoder(decode function.Function, check func(string) error) function.Function {
	type decoded struct {
		value cty.Value
		err   error
	}
	var documents memo.Map[string, decoded]
	return simple(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		text := strings.TrimPrefix(args[0].AsString(), syntax.BOM)
		document := documents.Get(text, func() decoded {
			if err := check(text); err != nil {
				return decoded{Null, err}
			}
			value, err := decode.Call([]cty.Value{cty.StringVal(text)})
			return decoded{value, err}
		})
		return document.value, document.err
	}, cty.String)
}
