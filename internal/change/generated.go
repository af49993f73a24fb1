package change

// generated returns composites that nobody wrote.
func (c *comparison) generated() []composite { return nil }
