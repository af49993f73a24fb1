package producers

import (
	"cmp"
	"slices"

	"github.com/cuegate/cuegate/internal/data/fieldpath"
	"github.com/cuegate/cuegate/internal/simulate"
)

// Written returns the targets that an object is, or that its controller will write.
func Written(o *simulate.Object) []Producer {
	m := o.Manifest()
	var found []Producer
	switch kind := m.GroupKind.String(); {
	case m.GroupKind.Group == "":
		found = append(found, plain(Target{Kind: m.GroupKind.Kind, Namespace: m.Namespace, Name: m.Name}, m.Field))
	case kind == "ExternalSecret.external-secrets.io":
		found = externalSecret(m, m.Get("spec"), m.Name)
	case kind == "ClusterExternalSecret.external-secrets.io":
		found = clusterExternalSecret(m, o.Render)
	case kind == "Certificate.cert-manager.io":
		found = append(found, certificate(m))
	case kind == "Ingress.networking.k8s.io", kind == "Gateway.gateway.networking.k8s.io":
		found = annotatedCertificates(m)
	case kind == "SealedSecret.bitnami.com":
		found = append(found, sealedSecret(m))
	}
	if ref := fieldpath.Root(o.Body).Get("spec", "writeConnectionSecretToRef"); ref.Text("name") != "" {
		p := named(cmp.Or(ref.Text("namespace"), o.Namespace()), ref.Get("name"))
		p.Open = true
		found = append(found, p)
	}
	for i := range found {
		found[i].Object = o
	}
	return found
}

// named returns the producer of a Secret whose name stands in a field.
func named(namespace string, name fieldpath.Field) Producer {
	return Producer{Target: Target{Kind: Secret, Namespace: namespace, Name: name.Text()}, NamePath: name.Path, KeysPath: name.Path, Creates: true}
}

// plain returns the producer that an object of the core group is of itself.
func plain(target Target, body fieldpath.Field) Producer {
	p := Producer{
		Target: target, NamePath: body.Path.Key("metadata", "name"), KeysPath: body.Path.Key("data"), Creates: true, Keys: map[string]Presence{},
	}
	// stringData comes last, since it overwrites data.
	for _, section := range []fieldpath.Field{body.Get("binaryData"), body.Get("data"), body.Get("stringData")} {
		if section.Written {
			p.KeysPath = section.Path
		}
		for _, key := range section.Keys() {
			p.Keys[key] = Set
			if section.Text(key) == "" {
				p.Keys[key] = Empty
			}
		}
	}
	if body.Text("type") == "kubernetes.io/service-account-token" {
		p.add("token", "ca.crt", "namespace")
	}
	return p
}

func sealedSecret(m simulate.Manifest) Producer {
	p := named(m.Namespace, m.Get("metadata", "name"))
	sealed := m.Get("spec", "encryptedData")
	p.Name, p.KeysPath = m.Name, sealed.Path
	p.add(slices.Concat(sealed.Keys(), m.Get("spec", "template", "data").Keys())...)
	return p
}

// certificateKeys includes ca.crt, which every issuer writes that knows its authority.
var certificateKeys = []string{"tls.crt", "tls.key", "ca.crt"}

func certificate(m simulate.Manifest) Producer {
	p := named(m.Namespace, m.Get("spec", "secretName"))
	p.add(certificateKeys...)
	for store, extension := range map[string]string{"jks": "jks", "pkcs12": "p12"} {
		if m.Get("spec", "keystores", store, "create").Value == true {
			p.add("keystore."+extension, "truststore."+extension)
		}
	}
	for _, format := range m.Items("spec", "additionalOutputFormats") {
		switch format.Text("type") {
		case "DER":
			p.add("key.der")
		case "CombinedPEM":
			p.add("tls-combined.pem")
		}
	}
	return p
}

// annotatedCertificates returns the Secrets that cert-manager issues for an Ingress or a Gateway.
func annotatedCertificates(m simulate.Manifest) []Producer {
	annotations := m.Get("metadata", "annotations")
	if annotations.Text("cert-manager.io/issuer")+annotations.Text("cert-manager.io/cluster-issuer") == "" && annotations.Text("kubernetes.io/tls-acme") != "true" {
		return nil
	}
	var names []fieldpath.Field
	for _, tls := range m.Items("spec", "tls") {
		names = append(names, tls.Get("secretName"))
	}
	for _, listener := range m.Items("spec", "listeners") {
		for _, ref := range listener.Items("tls", "certificateRefs") {
			if cmp.Or(ref.Text("namespace"), m.Namespace) == m.Namespace {
				names = append(names, ref.Get("name"))
			}
		}
	}
	var found []Producer
	for _, name := range names {
		if !slices.ContainsFunc(found, func(p Producer) bool { return p.Name == name.Text() }) {
			p := named(m.Namespace, name)
			p.add(certificateKeys...)
			found = append(found, p)
		}
	}
	return found
}
