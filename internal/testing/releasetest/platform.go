package releasetest

import "strings"

// Platform is the module example.com/platform@v0. Its APIs Greeter and Herald, in apis/greeter and apis/herald,
// take their greeting from the package shared/words.
var Platform = Files{
	"cue.mod/module.cue":     ModuleFile("example.com/platform@v0", "self"),
	"shared/words/words.cue": "package words\n\nGreeting: \"hello\"\n",
	"shared/other/other.cue": "package other\n",
}.With(sharing("greeter", "Greeter")).With(sharing("herald", "Herald"))

func sharing(name, kind string) Files {
	files := Files{}
	own := Greeter.With(Files{"greeting.cue": "package greeter\n\nimport \"example.com/platform/shared/words\"\n\n_greeting: words.Greeting\n"})
	for path, text := range own {
		if !strings.HasPrefix(path, "cue.mod/") {
			files["apis/"+name+"/"+path] = strings.NewReplacer("greeter", name, "Greeter", kind).Replace(text)
		}
	}
	return files
}

// Replacing returns a copy in which, in one file, each old text is replaced by the new one after it.
func (f Files) Replacing(path string, oldNew ...string) Files {
	return f.With(Files{path: strings.NewReplacer(oldNew...).Replace(f[path])})
}
