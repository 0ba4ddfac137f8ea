package store

import (
	"github.com/fxamacker/cbor/v2"

	"github.com/attune/attune/core/eval"
	"github.com/attune/attune/core/space"
)

// A scope is the hash that a set of rows is stored under. It covers all that those rows depend on, so
// that after a change they are simply not found. How scopes are hashed is part of the store's format.

// canonicalCBOR encodes equal maps alike. EncMode does not fail with fixed options.
var canonicalCBOR, _ = cbor.CoreDetEncOptions().EncMode()

func scopeOf(words ...string) []byte {
	hash := space.HashOf(words...)
	return hash[:]
}

// identityOf returns the hash that stands for a target. Where its inputs are watched, their
// contents are left to the generation.
func identityOf(target *eval.Target) space.Hash {
	if target.Inputs != nil {
		return target.Recipe
	}
	return target.Fingerprint
}

// targetScope is that of the rows which hold for a target, under any further conditions.
func targetScope(target *eval.Target, conditions ...string) []byte {
	words := []string{target.Name, identityOf(target).String()}
	if !target.Rules.IsZero() {
		words = append(words, target.Rules.String())
	}
	return scopeOf(append(words, conditions...)...)
}

// winnerScope covers the space too: two problems can share their trials, but not their winner.
func winnerScope(target *eval.Target) []byte {
	s := target.Space
	encoded, _ := canonicalCBOR.Marshal([]any{ // These are plain data.
		s.Phases, s.MaxLength, s.HasParts, s.Params, s.Constraints, s.Constants, s.Rows, target.Group, target.HeldOut,
	})
	return targetScope(target, "the winner in", space.HashOf(encoded).String())
}

func frontScope(target *eval.Target) []byte {
	return scopeOf("the front of", string(winnerScope(target)))
}

// problemScope covers a scope of each of a problem's targets.
func problemScope(targets []eval.Target, scopeOfOne func(*eval.Target) []byte) []byte {
	var scopes [][]byte
	for i := range targets {
		scopes = append(scopes, scopeOfOne(&targets[i]))
	}
	hash := space.HashOf(scopes...)
	return hash[:]
}

// generationScope is that of one generation's updates.
func generationScope(id string) []byte { return scopeOf("the inputs of the generation", id) }
