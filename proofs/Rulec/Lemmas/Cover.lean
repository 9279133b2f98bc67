import Rulec.Check.RowSet
import Rulec.Lemmas.Slot
import Rulec.Lemmas.Tree

/-! A set whose tree passes has no gap and no overlap. -/

namespace Rulec

variable {set : RowSet} {a b : Row}

theorem beatsVia_sound {beaten links} (known : links ⊆ set.rows)
    (all : ∀ r ∈ beaten, r = a ∨ (r ∈ set.rows ∧ set.Beats a r))
    (h : beatsVia b beaten links = true) : set.Beats a b := by
  have onward {beaten : List Row} (all : ∀ r ∈ beaten, r = a ∨ (r ∈ set.rows ∧ set.Beats a r)) {c}
      (h : beaten.any (·.outranks c) = true) : set.Beats a c := by
    obtain ⟨r, mem, outranks⟩ := List.any_eq_true.mp h
    rcases all r mem with rfl | ⟨mem, beats⟩
    · exact .directly outranks
    · exact .through mem beats (.directly outranks)
  induction links generalizing beaten with
  | nil => exact onward all h
  | cons link rest ih =>
    rw [List.cons_subset] at known
    refine ih known.2 ?_ h
    split
    · exact List.forall_mem_cons.mpr ⟨.inr ⟨known.1, onward all ‹_›⟩, all⟩
    · exact all

theorem beats_sound (h : beats set.links a b = true) : set.Beats a b :=
  (Bool.or_eq_true_iff.mp h).elim .directly (beatsVia_sound List.filter_sublist.subset (by simp))

theorem eachBeatsNext_sound {rows} (known : rows ⊆ set.rows) (h : eachBeatsNext set.links rows = true) :
    rows.Pairwise set.Beats := by
  induction rows with
  | nil => exact .nil
  | cons a rest ih =>
    obtain _ | ⟨b, rest⟩ := rest
    · simp
    rw [eachBeatsNext, Bool.and_eq_true] at h
    have later := ih (List.cons_subset.mp known).2 h.2
    exact .cons (List.forall_mem_cons.mpr ⟨beats_sound h.1, fun c mem =>
      .through (known (by simp)) (beats_sound h.1) (List.rel_of_pairwise_cons later mem)⟩) later

theorem checkPairs_sound {undecided rows} (ok : checkPairs set.links undecided rows = .ok ()) :
    rows.Pairwise fun a b => set.Beats a b ∨ (a.index, b.index) ∈ undecided := by
  induction rows with
  | nil => exact .nil
  | cons a rest ih =>
    rw [checkPairs] at ok; unpack ok
    exact .cons (fun b mem => (ok.1 b mem).imp_left beats_sound) (ih ok.2)

variable [Strings] {slots : Slots} {env : Env} {σ : Assignment} {m : Model}

theorem Row.box_holds {row : Row} (hold : slots.Hold env) (coded : slots.Coded env σ)
    (reads : slots.reads row.cells = true) :
    (slots.box row.cells).Holds σ ↔ row.matches env = true :=
  (Slots.box_holds hold coded reads).trans List.all_eq_true.symm

theorem RowSet.cover_sound {tree P} (state : State slots m env P)
    (reads : ∀ row ∈ set.rows, slots.reads row.cells = true)
    (ok : walkTree m (checkLeaf set.links (set.boxes slots).toArray) tree [m.root (set.boxes slots)] = .ok ()) :
    (∃ row ∈ set.rows, row.matches env = true)
      ∧ (set.rows.filter (·.matches env)).Pairwise fun a b => set.Beats a b ∨ (a.index, b.index) ∈ tree.undecided := by
  obtain ⟨σ, holds, -, coded⟩ := state.sat.witness
  have same row mem := Row.box_holds state.hold coded (reads row mem)
  have root := holds.root (rows := set.boxes slots) ((List.filter_sublist (p := (·.matches env))).map _)
    (List.forall_mem_map.mpr fun row mem => (same row (List.mem_filter.mp mem).1).mpr (List.mem_filter.mp mem).2)
  obtain ⟨b, i, pairs, has, node, ok⟩ := walkTree_sound holds ok ⟨_, .head _, root⟩
  rw [checkLeaf] at ok; unpack ok
  obtain ⟨entry, found, covers, ok⟩ := ok
  obtain ⟨row, mem, rfl⟩ := List.mem_map.mp (List.mem_of_getElem? (List.getElem?_toArray ▸ found))
  refine ⟨⟨row, mem, (same row mem).mp (has.region.of_covers covers)⟩, ?_⟩
  have matching := (has.filter has.region).map (·.1)
  have known := ((List.filter_sublist (p := (·.2.meets b.region))).trans has.known).map (·.1)
  simp only [RowSet.boxes, List.map_map, Function.comp_def, List.map_id'] at matching known
  refine .sublist matching ?_
  split at ok
  · exact (eachBeatsNext_sound known.subset ‹_›).imp .inl
  · exact (checkPairs_sound ok).imp fun h => h.imp_right fun mem => List.mem_flatMap.mpr ⟨_, node, mem⟩

end Rulec
