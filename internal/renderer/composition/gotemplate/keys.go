package gotemplate

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"math/big"
	"slices"
	"text/template"
)

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// keyFunctions replace those that make keys, certificates and salted hashes. Sprig's take up to
// seconds and cannot be seeded. Ours give values of the same form, which protect nothing.
func (e *executor) keyFunctions() template.FuncMap {
	return template.FuncMap{
		"bcrypt":        e.bcrypt,
		"htpasswd":      func(user, password string) string { return user + ":" + e.bcrypt(password) },
		"encryptAES":    e.encryptAES,
		"genPrivateKey": func(string) (string, error) { return keyPEM(e.privateKey()) },
		"genCA":         func(name string, days int) (certificate, error) { return e.certificate(name, days) },
		"genCAWithKey":  func(name string, days int, _ string) (certificate, error) { return e.certificate(name, days) },
		"genSelfSignedCert": func(name string, _, _ []any, days int) (certificate, error) {
			return e.certificate(name, days)
		},
		"genSelfSignedCertWithKey": func(name string, _, _ []any, days int, _ string) (certificate, error) {
			return e.certificate(name, days)
		},
		"genSignedCert": func(name string, _, _ []any, days int, _ any) (certificate, error) {
			return e.certificate(name, days)
		},
		"genSignedCertWithKey": func(name string, _, _ []any, days int, _ any, _ string) (certificate, error) {
			return e.certificate(name, days)
		},
		// Sprig's parses its arguments, which may be ours or stand-ins.
		"buildCustomCert": func(cert, key string) (certificate, error) {
			certPEM, certErr := base64.StdEncoding.DecodeString(cert)
			keyPEM, keyErr := base64.StdEncoding.DecodeString(key)
			return certificate{Cert: string(certPEM), Key: string(keyPEM)}, errors.Join(certErr, keyErr)
		},
	}
}

func (e *executor) bcrypt(string) string {
	const saltAndHash = 53
	text, _ := e.randomText(letters + digits)(saltAndHash) // it is below the limit
	return "$2a$10$" + text
}

// encryptAES gives what Sprig's decryptAES reads: an IV, and the padded text in CBC mode.
func (e *executor) encryptAES(password, text string) (string, error) {
	if text == "" {
		return "", nil
	}
	var key [32]byte
	copy(key[:], password)
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	padding := aes.BlockSize - len(text)%aes.BlockSize
	data := slices.Concat(e.randomBytes(aes.BlockSize), []byte(text), bytes.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCBCEncrypter(block, data[:aes.BlockSize]).CryptBlocks(data[aes.BlockSize:], data[aes.BlockSize:])
	return base64.StdEncoding.EncodeToString(data), nil
}

func (e *executor) privateKey() ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(e.randomBytes(ed25519.SeedSize))
}

func keyPEM(key ed25519.PrivateKey) (string, error) {
	der, err := x509.MarshalPKCS8PrivateKey(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})), err
}

func (e *executor) certificate(name string, days int) (certificate, error) {
	key := e.privateKey()
	fields := &x509.Certificate{
		SerialNumber: big.NewInt(e.dice().Int64()), Subject: pkix.Name{CommonName: name},
		NotBefore: e.now(), NotAfter: e.now().AddDate(0, 0, days),
	}
	// An Ed25519 signature takes no randomness.
	der, err := x509.CreateCertificate(nil, fields, fields, key.Public(), key)
	if err != nil {
		return certificate{}, err
	}
	encodedKey, err := keyPEM(key)
	return certificate{Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})), Key: encodedKey}, err
}
