package region

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tfrewire/tfrewire/internal/base/diag"
	"github.com/tfrewire/tfrewire/internal/hcl/eval"
	"github.com/tfrewire/tfrewire/internal/model/region/global"
)

// boundForm is a kind of value that exists in one region.
type boundForm uint8

const (
	// zone is wrong in any other region.
	zone boundForm = iota
	// address names its region: an ARN, or a link of Google's.
	address
	// endpoint does too, and often works from elsewhere, as a registry of images does.
	endpoint
	// placement is the region or the location of a resource itself.
	placement
	// opaqueID does not say which region it is of, as an AMI's does not.
	opaqueID
)

// boundValue is such a value in a use.
type boundValue struct {
	use
	form boundForm
	text string
	// region is the one that the text names, or "".
	region string
	// identity is equal for two values that are the same thing.
	identity string
}

const idPrefixes = `(?:ami|vpc|subnet|sg|snap|vol|eni|igw|nat|rtb|acl|tgw|tgw-attach|tgw-rtb|vgw|cgw|vpce|eipalloc|` +
	`fs|fsap|lt|pl|i)`

var (
	arnForm      = regexp.MustCompile(`arn:aws[a-z-]*:[a-z0-9-]+:(` + awsForm + `):[^\s"',\\]*`)
	linkForm     = regexp.MustCompile(`[^\s"',]*\b(?:regions|zones|locations)/(` + googleForm + `)\b[^\s"',]*`)
	endpointForm = regexp.MustCompile(`[\w.-]*\b(` + awsForm + `)\.amazonaws\.com|` +
		`com\.amazonaws\.(` + awsForm + `)[\w.-]*`)
	// Inside a longer text an id has its real length. Also the id of a zone, and of a subnet of Azure.
	idForm = regexp.MustCompile(`^` + idPrefixes + `-[0-9a-f]{6,17}$|` +
		`\b` + idPrefixes + `-(?:[0-9a-f]{17}|[0-9a-f]{8})\b|` +
		`^[a-z]{3,5}\d-az\d$|^/subscriptions/\S+/virtualNetworks/[^/]+/subnets/[^/]+$`)
	uuidForm = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

	// reachesAcross matches the attributes that are there to name something in another region.
	reachesAcross = regexp.MustCompile(`peer|replica|source_(db|ami|snapshot|region)|primary_key_arn`).MatchString
	// servesEdge matches the types that take certificates, firewalls and functions from us-east-1 wherever they are.
	servesEdge = regexp.MustCompile(`cloudfront|cdn|user_pool_domain|api_gateway_domain_name|route53_`).MatchString
	// livesAtEdge matches the types that must be in us-east-1 to serve those.
	livesAtEdge = regexp.MustCompile(`^aws_(acm_|wafv2_|ecrpublic_|lambda_|cloudwatch_log_)`).MatchString
)

const edgeRegion = "us-east-1"

// boundValues finds the values of a use that exist in one region.
func (u use) boundValues() []boundValue {
	if forPeople(u.attribute) || reachesAcross(u.attribute) {
		return nil
	}
	var found []boundValue
	add := func(form boundForm, text, region, identity string) {
		// A dependency hands over its own ids and ARNs, of whichever region it is in.
		if form == zone || form == placement || !u.wasReceived(text) {
			found = append(found, boundValue{u, form, text, region, identity})
		}
	}
	for _, text := range u.texts(u.value) {
		if region := OfZone(text); region != "" {
			add(zone, text, region, text)
		}
		if region := Normal(text); u.isPlacement() && IsName(region) {
			add(placement, region, region, u.owner+" "+region)
		}
		for _, link := range linkForm.FindAllStringSubmatch(text, -1) {
			add(address, link[0], link[1], link[0])
		}
		for _, host := range endpointForm.FindAllStringSubmatch(text, -1) {
			add(endpoint, host[0], cmp.Or(host[1], host[2]), host[0])
		}
		for _, arn := range arnForm.FindAllStringSubmatch(text, -1) {
			add(address, arn[0], arn[1], arn[0])
			// An ARN whose region was rewritten still ends in the id of the first region's key.
			if id := uuidForm.FindString(arn[0]); id != "" && arn[1] == u.home() {
				add(opaqueID, arn[0], "", id)
			}
		}
		if !strings.HasSuffix(u.attribute, "name") && !arnForm.MatchString(text) {
			for _, id := range idForm.FindAllString(text, -1) {
				add(opaqueID, id, "", id)
			}
		}
	}
	// A policy that lists the table of each region means them all.
	if slices.ContainsFunc(found, func(v boundValue) bool { return v.form == address && v.region == u.home() }) {
		found = slices.DeleteFunc(found, func(v boundValue) bool { return v.form == address && v.region != u.home() })
	}
	return found
}

func (u use) isPlacement() bool {
	if u.resource == nil || u.resource.data || u.resource.aliased || livesAtEdge(u.resource.kind) {
		return false
	}
	return u.attribute == "region" || u.attribute == "location"
}

// home is the region in which the value is used, or "" where that is not known.
func (u use) home() string {
	if u.resource == nil {
		return u.place.Region
	}
	if own := u.resource.value("region"); !own.IsNull() && !u.isPlacement() {
		return Setting{Value: own}.Region()
	}
	return u.resource.home
}

// boundValues reports the values that a unit has from another region of its environment.
func (c comparison) boundValues() Findings {
	var asked []boundValue
	users := map[[2]string][]boundValue{}
	for _, u := range c.inSeveralRegions() {
		for _, one := range u.uses() {
			for _, value := range one.boundValues() {
				key := [2]string{u.environment, value.identity}
				users[key] = append(users[key], value)
				if c.asked[u.unit] {
					asked = append(asked, value)
				}
			}
		}
	}
	var findings Findings
	for _, value := range asked {
		if message, isAstray := value.astray(users[[2]string{value.environment, value.identity}]); isAstray {
			findings = append(findings, value.report(message)...)
		}
	}
	return findings
}

// astray says why a value cannot be used where it is. same holds every use of it in the environment.
func (v boundValue) astray(same []boundValue) (diag.Diagnostic, bool) {
	const summary = "A value belongs to another region"
	home := v.home()
	if home == "" || v.region == home || v.region == edgeRegion && v.form != zone && v.atEdge() {
		return diag.Diagnostic{}, false
	}
	// What only this unit names was put there on purpose. What the unit of that region names too came with a copy.
	at := slices.IndexFunc(same, func(other boundValue) bool {
		return other.home() != home && other.home() != "" && (v.form == opaqueID || other.home() == v.region)
	})
	switch shown := eval.Show(v.text); {
	case v.form == opaqueID && at >= 0:
		return diag.Errorf(Bound, summary,
			"In %s, %s holds %s, and %s has the same id. It exists in one region only, so unless that is %s, it is wrong here.",
			v.unit.Dir, v.describe(), shown, same[at].unit.Dir, home), true
	case v.form == placement && at >= 0:
		return diag.Errorf(Bound, summary, "In %s, %s is %s, so the resource would not be in %s.",
			v.unit.Dir, v.describe(), shown, home), true
	case v.form == zone || at >= 0:
		return diag.Errorf(Bound, summary, "In %s, %s holds %s, which is of %s and not of %s.",
			v.unit.Dir, v.describe(), shown, v.region, home), true
	}
	return diag.Diagnostic{}, false
}

// atEdge reports whether the value goes to CloudFront or its like.
func (v boundValue) atEdge() bool {
	return servesEdge(v.owner) || servesEdge(v.attribute) || v.owner == "" && servesEdge(v.unit.Source.Text)
}

func (v boundValue) report(message diag.Diagnostic) Findings {
	b := v.blame(v.text)
	if b.setter == hardCoded && v.region != "" {
		// "arn:aws:sns:${var.topic_region}:..." and "${var.region}a"
		b = v.blame(v.region)
	}
	reachesCloud := v.owner != "output" && (v.resource == nil || !global.InNoCloud(v.resource.kind))
	switch {
	case b.setter == hardCoded && !reachesCloud:
		return nil
	case v.form == endpoint:
		message.Severity = diag.Warning
		message.Detail += " It may work from here, and fails when that region does."
	case v.owner == "":
		message.Detail += " The module cannot be read, so it is taken to use the input."
		if b.setter == sharedConfig {
			message.Severity = diag.Warning // Every unit gets a root's inputs, and few use each.
		}
	}
	return Findings{v.finding(message, eval.Show(v.text), b)}
}
