package usage

// class is a set of values that may be unified with each other.
type class struct {
	// parent is set once the class has been merged into another.
	parent *class
	// hidden holds the definitions too. No computed label can stand for either.
	regular, hidden map[string]*class
	// any is the class of a list's items, and of all regular fields once some label is computed.
	any   *class
	whole wholeness
}

type wholeness int

const (
	notWhole wholeness = iota
	// regularOnly is what is output.
	regularOnly
	// withHidden is what is given to a builtin, from whose result hidden fields can be selected again.
	withHidden
)

// label is a field's name. The identifier _a is hidden, and the string "_a" is not.
type label struct {
	name   string
	hidden bool
}

func (c *class) find() *class {
	root := c
	for root.parent != nil {
		root = root.parent
	}
	for c != root {
		next := c.parent
		c.parent = root
		c = next
	}
	return root
}

func (c *class) field(l label) *class {
	c = c.find()
	if c.any != nil && !l.hidden {
		return c.any
	}
	fields := &c.regular
	if l.hidden {
		fields = &c.hidden
	}
	if *fields == nil {
		*fields = map[string]*class{}
	}
	if (*fields)[l.name] == nil {
		(*fields)[l.name] = &class{}
	}
	return (*fields)[l.name]
}

func (c *class) at(path Path) *class {
	for _, name := range path {
		c = c.field(label{name: name})
	}
	return c
}

func (c *class) anyField() *class {
	if c.find().any == nil {
		merge(c, &class{any: &class{}})
	}
	return c.find().any
}

// merge makes one class of two, and so of their fields.
func merge(a, b *class) {
	pending := [][2]*class{{a, b}}
	later := func(a, b *class) { pending = append(pending, [2]*class{a, b}) }
	for len(pending) > 0 {
		pair := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		into, from := pair[0].find(), pair[1].find()
		if into == from {
			continue
		}
		from.parent = into
		into.regular = union(into.regular, from.regular, later)
		into.hidden = union(into.hidden, from.hidden, later)
		if into.any == nil {
			into.any = from.any
		} else if from.any != nil {
			later(into.any, from.any)
		}
		if into.any != nil {
			for _, field := range into.regular {
				later(into.any, field)
			}
			into.regular = nil
		}
	}
}

// union adds the smaller map to the larger, and has the classes of a name that is in both merged.
func union(a, b map[string]*class, merge func(a, b *class)) map[string]*class {
	if len(a) < len(b) {
		a, b = b, a
	}
	for name, field := range b {
		if a[name] == nil {
			a[name] = field
		} else {
			merge(a[name], field)
		}
	}
	return a
}

// markWhole is for after the last merge.
func (c *class) markWhole(how wholeness) {
	c = c.find()
	if c.whole >= how {
		return
	}
	c.whole = how
	if c.any != nil {
		c.any.markWhole(how)
	}
	for _, field := range c.regular {
		field.markWhole(how)
	}
	if how == withHidden {
		for _, field := range c.hidden {
			field.markWhole(how)
		}
	}
}
