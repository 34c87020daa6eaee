# Generated from internal/format by generate.py. DO NOT EDIT.
NAMES = """
genesymbol genesymbols symbol symbols prgenesymbol hgncsymbol mgisymbol featurename genename genenames geneshortname
varnames gene genes features name geneids geneid ensemblid ensemblids ensemblgeneid ensembl accession featureid id
""".split()
GENES = """
gene genes geneid geneids genename genenames genesymbol genesymbols symbol symbols externalgenename hgnc hgncsymbol
mgisymbol hugosymbol ensembl ensemblid ensemblgeneid entrez entrezid entrezgene entrezgeneid feature features featureid
probe probeid probeset probesetid idref transcript transcriptid trackingid orf yorf locus locustag ncbigeneid
genestableid
""".split()
SAMPLES = """
sample samples sampleid samplename samplenumber cell cells cellid cellname barcode barcodes cellbarcode condition
conditions experiment patient patientid subject subjectid donor replicate obs observation array
""".split()
NEUTRAL = """
id index idx name names label row rowid rowname rownames rownumber unnamed0 identifier
""".split()
ABOUT_GENES = """
chr chrom chromosome chromosomename seqnames start end startposition endposition genestart geneend strand length
genelength effectivelength width gccontent description biotype genebiotype genetype gweight gorder stop genestartbp
geneendbp txstart txend txlength exonlength transcriptlength
""".split()
ABOUT_SAMPLES = """
batch cluster clusters seuratclusters leiden louvain celltype perturbed perturbation pseudotime timepoint origident
ncountrna nfeaturerna percentmt ngenes ncounts totalcounts percentmito percentribo ncountsct nfeaturesct ngenesbycounts
totalcountsmt pctcountsmt sscore g2mscore doubletscore umap1 umap2 tsne1 tsne2 age sex
""".split()
TRAITS = """
age sex
""".split()
STATISTICS = """
basemean lfcse aveexpr logcpm adjpval qvalue foldchange mean average median stdev variance
""".split()
SHORT_STATISTICS = """
stat t b f fdr lr sd se sem std cv var min max
""".split()
TOTALS = """
total totals grandtotal
""".split()
CONTRAST_STATISTIC = 'log2?fc|log2?foldchange|padj|pvalue'
