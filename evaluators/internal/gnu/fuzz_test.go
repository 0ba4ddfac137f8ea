package gnu

import "testing"

func FuzzParse(f *testing.F) {
	f.Add(`node: { title: "a.c:f.part.0" label: "f\na.c:9:14\n24 bytes (static)" }
edge: { sourcename: "a.c:f.part.0" targetname: "__indirect_call" }
  -fira-region=[one|all|mixed] 		one
  --param=min-crossjump-insns=<1,65536> 		5
   *all_optimizations    :  ON
      tree-dom2          :  ON`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, function := range parseCallGraph(text) {
			if function.Frame < 0 {
				t.Errorf("got %+v", function)
			}
		}
		parseFiles(text)
		for _, pass := range parsePasses(text) {
			if !isOptional(pass) {
				t.Errorf("got %q", pass)
			}
		}
		for _, s := range parseSettings(text) {
			s.allows(s.value)
		}
	})
}
