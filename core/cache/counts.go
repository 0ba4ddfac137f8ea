package cache

// Counts sorts proposals by the first tier that answered them.
type Counts struct {
	Proposed   int `json:"proposed"`
	Attempted  int `json:"attempted"`
	Active     int `json:"active"`
	Identical  int `json:"identical"`
	Equivalent int `json:"equivalent"`
	Inferred   int `json:"inferred"`
	Measured   int `json:"measured"`
	// Failed is a part of the others.
	Failed int `json:"failed"`
}

// Count adds one proposal.
func (c *Counts) Count(tier Tier, failed bool) {
	c.Proposed++
	if failed {
		c.Failed++
	}
	if count := c.field(tier); count != nil {
		*count++
	}
}

// Of returns the number of proposals that a tier answered.
func (c *Counts) Of(tier Tier) int {
	if count := c.field(tier); count != nil {
		return *count
	}
	return 0
}

// field returns nil for a tier that answers nothing.
func (c *Counts) field(tier Tier) *int {
	switch tier {
	case Attempted:
		return &c.Attempted
	case Active:
		return &c.Active
	case Identical:
		return &c.Identical
	case Equivalent:
		return &c.Equivalent
	case Inferred:
		return &c.Inferred
	case Measured:
		return &c.Measured
	}
	return nil
}

// Add adds the counts of another run.
func (c *Counts) Add(other Counts) {
	c.Proposed += other.Proposed
	c.Attempted += other.Attempted
	c.Active += other.Active
	c.Identical += other.Identical
	c.Equivalent += other.Equivalent
	c.Inferred += other.Inferred
	c.Measured += other.Measured
	c.Failed += other.Failed
}
