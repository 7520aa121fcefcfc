<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="zh_CN">
  <!-- Model-translated. -->
  <context>
    <name>GridLens</name>
    <message>
      <source>#1 has no free neighbour, so it is passed over.</source>
      <translation>#1 没有空闲的相邻单元，因此跳过。</translation>
    </message>
    <message>
      <source>#1 to #{last:,} have no free neighbour, so they are passed over.</source>
      <translation>#1 至 #{last:,} 没有空闲的相邻单元，因此跳过。</translation>
    </message>
    <message>
      <source>&amp;About GridLens</source>
      <translation>关于 GridLens(&amp;A)</translation>
    </message>
    <message>
      <source>&amp;Animation of the steps…</source>
      <translation>步骤动画(&amp;A)…</translation>
    </message>
    <message>
      <source>&amp;Cancel</source>
      <translation>取消(&amp;C)</translation>
    </message>
    <message>
      <source>&amp;Cluster table…</source>
      <translation>簇表(&amp;C)…</translation>
    </message>
    <message>
      <source>&amp;Discard all edits</source>
      <translation>放弃所有编辑(&amp;D)</translation>
    </message>
    <message>
      <source>&amp;Edit</source>
      <translation>编辑(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;Edit the clusters</source>
      <translation>编辑簇(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;Export</source>
      <translation>导出(&amp;E)</translation>
    </message>
    <message>
      <source>&amp;Figure…</source>
      <translation>插图(&amp;F)…</translation>
    </message>
    <message>
      <source>&amp;File</source>
      <translation>文件(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Fit the data</source>
      <translation>显示全部数据(&amp;F)</translation>
    </message>
    <message>
      <source>&amp;Help</source>
      <translation>帮助(&amp;H)</translation>
    </message>
    <message>
      <source>&amp;How the file is read…</source>
      <translation>文件读取方式(&amp;H)…</translation>
    </message>
    <message>
      <source>&amp;Language</source>
      <translation>语言(&amp;L)</translation>
    </message>
    <message>
      <source>&amp;Merge the chosen clusters</source>
      <translation>合并所选的簇(&amp;M)</translation>
    </message>
    <message>
      <source>&amp;Open…</source>
      <translation>打开(&amp;O)…</translation>
    </message>
    <message>
      <source>&amp;Outlines…</source>
      <translation>轮廓(&amp;O)…</translation>
    </message>
    <message>
      <source>&amp;Paste a table</source>
      <translation>粘贴表格(&amp;P)</translation>
    </message>
    <message>
      <source>&amp;Pooled table…</source>
      <translation>汇总表(&amp;P)…</translation>
    </message>
    <message>
      <source>&amp;Quit</source>
      <translation>退出(&amp;Q)</translation>
    </message>
    <message>
      <source>&amp;Redo</source>
      <translation>重做(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Redo: {change}</source>
      <translation>重做(&amp;R)：{change}</translation>
    </message>
    <message>
      <source>&amp;Rows with labels…</source>
      <translation>带标签的行(&amp;R)…</translation>
    </message>
    <message>
      <source>&amp;Run</source>
      <translation>运行(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Run again</source>
      <translation>重新运行(&amp;R)</translation>
    </message>
    <message>
      <source>&amp;Save project</source>
      <translation>保存项目(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Selected rows…</source>
      <translation>所选行(&amp;S)…</translation>
    </message>
    <message>
      <source>&amp;Split in two</source>
      <translation>一分为二(&amp;S)</translation>
    </message>
    <message>
      <source>&amp;Theme</source>
      <translation>主题(&amp;T)</translation>
    </message>
    <message>
      <source>&amp;Undo</source>
      <translation>撤销(&amp;U)</translation>
    </message>
    <message>
      <source>&amp;Undo: {change}</source>
      <translation>撤销(&amp;U)：{change}</translation>
    </message>
    <message>
      <source>&amp;View</source>
      <translation>视图(&amp;V)</translation>
    </message>
    <message>
      <source>(hidden, no name)</source>
      <translation>（已隐藏，未命名）</translation>
    </message>
    <message>
      <source>(missing)</source>
      <translation>（缺失）</translation>
    </message>
    <message>
      <source>1 cluster</source>
      <translation>1 个簇</translation>
    </message>
    <message>
      <source>3-D</source>
      <translation>三维</translation>
    </message>
    <message>
      <source>A GIS layer or an image, to lie beneath the points.</source>
      <translation>置于点下方的 GIS 图层或图像。</translation>
    </message>
    <message>
      <source>A GeoTIFF or an image with a world file places itself. Give any other its pixel size, or its left, right, bottom and top.</source>
      <translation>GeoTIFF 或带有坐标文件的图像会自动定位。其他图像请给出像素大小，或左、右、下、上四边的位置。</translation>
    </message>
    <message>
      <source>A border cell tests the point marked “?”. Does it join?</source>
      <translation>一个边界单元将检验标有“?”的点。它会加入吗？</translation>
    </message>
    <message>
      <source>A cell is too long for a workbook. Export as CSV or Parquet instead.</source>
      <translation>有单元格内容过长，工作簿无法容纳。请改为导出 CSV 或 Parquet。</translation>
    </message>
    <message>
      <source>A cell that loses its last point joins the queue if den(E) ≥ 2.</source>
      <translation>失去最后一个点的单元，若 den(E) ≥ 2，则进入队列。</translation>
    </message>
    <message>
      <source>A cell's neighbours lie in its row and its column, at most k = 2 cells away. N adds up the counts in that cross. Your turn: what is N of the cell marked “?”?</source>
      <translation>单元的邻居在它的同一行或同一列，相距至多 k = 2 个单元。N 是这个十字内的点数之和。轮到你了：标有“?”的单元的 N 是多少？</translation>
    </message>
    <message>
      <source>A cluster starts at the densest free cell and spreads to each neighbour whose density has not dropped too far. Where it stops, it tests the points just outside one by one, and takes those that are spaced like its own. It follows any shape, and suits clusters with a clear edge.</source>
      <translation>簇从密度最大的空闲单元开始，向密度下降不多的相邻单元扩展。停止之处，逐个检验外侧的点，并接纳间距与簇内相近的点。它能跟随任意形状，适合边缘清晰的簇。</translation>
    </message>
    <message>
      <source>A coarse point is fine if it lies level with or beyond its cell's centroid, towards an open side.</source>
      <translation>粗边界点若朝某个开放侧与所在单元的质心齐平或更靠外，即为细边界点。</translation>
    </message>
    <message>
      <source>A code, a name or a country: 25833, UTM 33N, Germany</source>
      <translation>代码、名称或国家（英文）：25833、UTM 33N、Germany</translation>
    </message>
    <message>
      <source>A core point has this many points within eps, itself included, or this much weight. Higher values leave more noise.</source>
      <translation>核心点在 eps 内有这么多点（含自身）或这么多权重。值越大，噪声越多。</translation>
    </message>
    <message>
      <source>A core point joins, because it lies {distance} from one of the cluster's.</source>
      <translation>一个核心点加入，因为它与簇内某个核心点相距 {distance}。</translation>
    </message>
    <message>
      <source>A dense place that is not significant.</source>
      <translation>密集但不显著的位置。</translation>
    </message>
    <message>
      <source>A dot's diameter in typographic points. Left out, fewer are larger.</source>
      <translation>圆点的直径，单位为磅。留空时，点越少画得越大。</translation>
    </message>
    <message>
      <source>A drawing holds at most {count:,} points.</source>
      <translation>一幅绘图最多容纳 {count:,} 个点。</translation>
    </message>
    <message>
      <source>A figure's name must end in .png, .svg or .pdf.</source>
      <translation>插图的文件名须以 .png、.svg 或 .pdf 结尾。</translation>
    </message>
    <message>
      <source>A filter needs a column, a test and its values.</source>
      <translation>筛选条件需要列、比较方式和值。</translation>
    </message>
    <message>
      <source>A heat map needs a cluster and a column of numbers.</source>
      <translation>热图至少需要一个簇和一个数值列。</translation>
    </message>
    <message>
      <source>A layer needs coordinates, and this table has none.</source>
      <translation>图层需要坐标，而此表没有坐标。</translation>
    </message>
    <message>
      <source>A line above the plot.</source>
      <translation>图上方的一行文字。</translation>
    </message>
    <message>
      <source>A million points</source>
      <translation>一百万个点</translation>
    </message>
    <message>
      <source>A name belongs to points, and this cluster has none here.</source>
      <translation>名称属于点，而此簇在这里没有点。</translation>
    </message>
    <message>
      <source>A picture of this size</source>
      <translation>这一尺寸的图片</translation>
    </message>
    <message>
      <source>A point of cell {cell} stays out of {cluster}. Its nearest member q has k = {k} or more copies, so S(q) = 0 and the test fails.</source>
      <translation>单元 {cell} 的一个点未加入{cluster}。离它最近的成员 q 有 k = {k} 个或更多副本，因此 S(q) = 0，检验不通过。</translation>
    </message>
    <message>
      <source>A point with at least MinPts points within eps is a core point.</source>
      <translation>eps 内至少有 MinPts 个点的点是核心点。</translation>
    </message>
    <message>
      <source>A point with enough neighbours within a fixed distance is a core point, and core points that are neighbours form a cluster. It suits a stated rule, such as five within 30 m, and clusters of one density. It is the baseline of the three papers.</source>
      <translation>在固定距离内有足够邻点的点是核心点，互为邻点的核心点构成一个簇。它适合明确的规则（如 30 m 内有五个）和密度一致的簇，是三篇论文的基准方法。</translation>
    </message>
    <message>
      <source>A project says how its file is read, and that cannot be changed.</source>
      <translation>项目已规定其文件的读取方式，不能更改。</translation>
    </message>
    <message>
      <source>A project's clusters are applied in place of a method. Give only one.</source>
      <translation>应用项目的簇会取代方法，二者只能给出一个。</translation>
    </message>
    <message>
      <source>A region needs two columns and at least two corners, each a pair of numbers.</source>
      <translation>区域需要两列和至少两个顶点，每个顶点是一对数。</translation>
    </message>
    <message>
      <source>A region on three columns needs at least two corners, and six numbers of sight.</source>
      <translation>三列上的区域至少需要两个顶点，以及表示视线的六个数。</translation>
    </message>
    <message>
      <source>A region was drawn on the map of other rows. Remove it, and draw it again.</source>
      <translation>有一个区域是在其他行的映射图上绘制的。请将其移除后重新绘制。</translation>
    </message>
    <message>
      <source>A ring marks each cluster that is a speck at this scale.</source>
      <translation>在当前比例下小如斑点的簇以圆环标出。</translation>
    </message>
    <message>
      <source>A row counts as often as this column says.</source>
      <translation>每一行按此列的数值计数。</translation>
    </message>
    <message>
      <source>A side is open if it has no neighbour within k, or if N differs too much from that of p, the nearest on that side: D &gt; h. All open: noise. Some: a boundary cell.</source>
      <translation>若某一侧在 k 以内没有邻居，或 N 与该侧最近的邻居 p 相差过大（D &gt; h），则该侧开放。全部开放：噪声。部分开放：边界单元。</translation>
    </message>
    <message>
      <source>A side of a cell is open where the points thin out steeply, by more than chance explains. Stray points come to about {rate:.2g} a cell.</source>
      <translation>若点在单元的某一侧急剧变稀，且无法用偶然解释，则该侧开放。零散的点每个单元约有 {rate:.2g} 个。</translation>
    </message>
    <message>
      <source>A sparse cell joins the dense neighbour whose centroid is nearest, if within 1.5 cells. The rest is noise.</source>
      <translation>稀疏单元加入质心最近的稠密邻居，距离须在 1.5 个单元以内。其余为噪声。</translation>
    </message>
    <message>
      <source>A strip between them holds {low:,.0f} points, and one on either side {high:,.0f} or more.</source>
      <translation>两者之间的条带含 {low:,.0f} 个点，而两侧的条带各含至少 {high:,.0f} 个。</translation>
    </message>
    <message>
      <source>A thin gap runs all along their border.</source>
      <translation>沿整条边界有一道细缝。</translation>
    </message>
    <message>
      <source>A thin rim or a speck of one band joins the cluster beside it.</source>
      <translation>某一密度带的薄边或碎块并入旁边的簇。</translation>
    </message>
    <message>
      <source>A time window needs a column of time.</source>
      <translation>时间窗口需要一个时间列。</translation>
    </message>
    <message>
      <source>A tour of BGN</source>
      <translation>BGN 导览</translation>
    </message>
    <message>
      <source>A tour of GECM</source>
      <translation>GECM 导览</translation>
    </message>
    <message>
      <source>A tour of GRPC</source>
      <translation>GRPC 导览</translation>
    </message>
    <message>
      <source>A valley, a gap or a jump in density between two groups.</source>
      <translation>两组之间的密度低谷、空隙或突变。</translation>
    </message>
    <message>
      <source>A workbook holds at most {rows:,} rows and {columns:,} columns. Export as CSV or Parquet instead.</source>
      <translation>工作簿最多容纳 {rows:,} 行、{columns:,} 列。请改为导出 CSV 或 Parquet。</translation>
    </message>
    <message>
      <source>ARI {score:.3f}</source>
      <translation>ARI {score:.3f}</translation>
    </message>
    <message>
      <source>About GridLens</source>
      <translation>关于 GridLens</translation>
    </message>
    <message>
      <source>About this share of the spots may be due to chance. Higher values keep fainter ones.</source>
      <translation>大约这一比例的热点可能出于偶然。数值越高，保留的微弱热点越多。</translation>
    </message>
    <message>
      <source>About {share:.0%} are core points</source>
      <translation>约 {share:.0%} 是核心点</translation>
    </message>
    <message>
      <source>Above</source>
      <translation>高于</translation>
    </message>
    <message>
      <source>Across</source>
      <translation>横轴</translation>
    </message>
    <message>
      <source>Active point</source>
      <translation>当前点</translation>
    </message>
    <message>
      <source>Add columns</source>
      <translation>添加列</translation>
    </message>
    <message>
      <source>Add each row's strength, from 0 to 1, as a column.</source>
      <translation>将每行的强度（0 到 1）添加为一列。</translation>
    </message>
    <message>
      <source>Add time</source>
      <translation>添加时间</translation>
    </message>
    <message>
      <source>Add weights</source>
      <translation>添加权重</translation>
    </message>
    <message>
      <source>Add…</source>
      <translation>添加…</translation>
    </message>
    <message>
      <source>All</source>
      <translation>全部</translation>
    </message>
    <message>
      <source>All files</source>
      <translation>所有文件</translation>
    </message>
    <message>
      <source>All measurements</source>
      <translation>所有测量值</translation>
    </message>
    <message>
      <source>All points</source>
      <translation>所有点</translation>
    </message>
    <message>
      <source>All the points of boundary cells are coarse.</source>
      <translation>边界单元中的所有点都是粗边界点。</translation>
    </message>
    <message>
      <source>All the points of boundary cells.</source>
      <translation>边界单元中的所有点。</translation>
    </message>
    <message>
      <source>All weights are zero.</source>
      <translation>所有权重均为零。</translation>
    </message>
    <message>
      <source>All {count:,}</source>
      <translation>全部 {count:,} 列</translation>
    </message>
    <message>
      <source>All {count:,} rows of {name} were analysed as points in {columns}.</source>
      <translation>{name} 的全部 {count:,} 行以 {columns} 为坐标参与分析。</translation>
    </message>
    <message>
      <source>An animation's name must end in .gif or .webp.</source>
      <translation>动画的文件名须以 .gif 或 .webp 结尾。</translation>
    </message>
    <message>
      <source>An extent is four numbers: left, right, bottom and top.</source>
      <translation>范围由四个数组成：左、右、下、上。</translation>
    </message>
    <message>
      <source>An underlay needs the path of a layer or an image.</source>
      <translation>底图需要图层或图像的路径。</translation>
    </message>
    <message>
      <source>Angles</source>
      <translation>角度</translation>
    </message>
    <message>
      <source>Another member, at the grey arrow, looks at the cell marked “?”. Does it join?</source>
      <translation>灰色箭头处的另一个成员将查看标有“?”的单元。它会加入吗？</translation>
    </message>
    <message>
      <source>Another table starts on line {line:,}, and is neither read nor exported. To read it, skip {count:,} lines.</source>
      <translation>另一张表从第 {line:,} 行开始，既不读取也不导出。要读取它，请跳过 {count:,} 行。</translation>
    </message>
    <message>
      <source>Any other point joins the nearest core point within eps.</source>
      <translation>其余的点归入 eps 内最近的核心点。</translation>
    </message>
    <message>
      <source>Appl&amp;y a project's clusters…</source>
      <translation>应用项目的簇(&amp;Y)…</translation>
    </message>
    <message>
      <source>Applied {name}</source>
      <translation>已应用 {name}</translation>
    </message>
    <message>
      <source>Apply a project</source>
      <translation>应用项目</translation>
    </message>
    <message>
      <source>Apply {name}</source>
      <translation>应用 {name}</translation>
    </message>
    <message>
      <source>Area</source>
      <translation>面积</translation>
    </message>
    <message>
      <source>Area of use</source>
      <translation>适用范围</translation>
    </message>
    <message>
      <source>Arrow keys move the view, plus and minus zoom, and 0 shows all the points.</source>
      <translation>方向键移动视图，加号和减号缩放，0 显示全部点。</translation>
    </message>
    <message>
      <source>Arrow keys turn the points, or move them with Shift. Plus and minus zoom.</source>
      <translation>方向键旋转点，按住 Shift 则平移。加号和减号用于缩放。</translation>
    </message>
    <message>
      <source>As in the file</source>
      <translation>按文件设定</translation>
    </message>
    <message>
      <source>As the system</source>
      <translation>跟随系统</translation>
    </message>
    <message>
      <source>As written</source>
      <translation>按原样</translation>
    </message>
    <message>
      <source>Attach</source>
      <translation>吸附</translation>
    </message>
    <message>
      <source>Auto</source>
      <translation>自动</translation>
    </message>
    <message>
      <source>Auto finds dense clusters inside sparse ones.</source>
      <translation>自动法能找出稀疏簇内部的稠密簇。</translation>
    </message>
    <message>
      <source>Auto {value}</source>
      <translation>自动 {value}</translation>
    </message>
    <message>
      <source>Auto's tree has no branch in cluster {label}. Select a part of it, and move that.</source>
      <translation>自动方法的树在簇 {label} 内没有分支。请选中其中一部分再移动。</translation>
    </message>
    <message>
      <source>Axes…</source>
      <translation>坐标轴…</translation>
    </message>
    <message>
      <source>Azimuth</source>
      <translation>方位角</translation>
    </message>
    <message>
      <source>BGN</source>
      <translation>BGN</translation>
    </message>
    <message>
      <source>BGN finds the edge of a shape. It first finds the cells that face emptiness, and then their outermost points. It starts from the count of each cell.</source>
      <translation>BGN 寻找形状的边缘：先找出面向空白的单元，再找出其中最靠外的点。它从每个单元的点数出发。</translation>
    </message>
    <message>
      <source>BGN traces a coarse and a fine boundary.</source>
      <translation>BGN 描出粗边界和细边界。</translation>
    </message>
    <message>
      <source>BGN: a worked example</source>
      <translation>BGN：算例</translation>
    </message>
    <message>
      <source>Back</source>
      <translation>上一站</translation>
    </message>
    <message>
      <source>Back to &amp;all rows</source>
      <translation>返回全部行(&amp;A)</translation>
    </message>
    <message>
      <source>Back to all rows</source>
      <translation>返回全部行</translation>
    </message>
    <message>
      <source>Back to the map</source>
      <translation>返回映射图</translation>
    </message>
    <message>
      <source>Background</source>
      <translation>背景</translation>
    </message>
    <message>
      <source>Bar</source>
      <translation>竖线</translation>
    </message>
    <message>
      <source>Below</source>
      <translation>下方</translation>
    </message>
    <message>
      <source>Below the rest</source>
      <translation>低于其余点</translation>
    </message>
    <message>
      <source>Beneath the points</source>
      <translation>底图</translation>
    </message>
    <message>
      <source>Border</source>
      <translation>边界</translation>
    </message>
    <message>
      <source>Border cell {source} is about to test point p of cell {cell}.</source>
      <translation>边界单元 {source} 即将检验单元 {cell} 的点 p。</translation>
    </message>
    <message>
      <source>Border points</source>
      <translation>边界点</translation>
    </message>
    <message>
      <source>Border tolerance</source>
      <translation>边界容差</translation>
    </message>
    <message>
      <source>Border: refused some</source>
      <translation>边界：有拒绝</translation>
    </message>
    <message>
      <source>Borders</source>
      <translation>交界</translation>
    </message>
    <message>
      <source>Borders of countries. They imply no view on any dispute.</source>
      <translation>国界线。不代表对任何争议的立场。</translation>
    </message>
    <message>
      <source>Both points of cell (1, 0) have joined, so it is a member, and reaches (2, 0).</source>
      <translation>单元 (1, 0) 的两个点都已加入，所以它成为成员，并生长到 (2, 0)。</translation>
    </message>
    <message>
      <source>Boundaries</source>
      <translation>边界</translation>
    </message>
    <message>
      <source>Boundaries across the globe need longitude and latitude alone. Use two columns.</source>
      <translation>全球范围的边界只能使用经度和纬度。请只选两列。</translation>
    </message>
    <message>
      <source>Boundary cells</source>
      <translation>边界单元</translation>
    </message>
    <message>
      <source>Boundary cells: {cells:,}. Coarse points: {coarse:,}. Fine points: {fine:,}. Noise points: {noise:,}.</source>
      <translation>边界单元 {cells:,} 个，粗边界点 {coarse:,} 个，细边界点 {fine:,} 个，噪声点 {noise:,} 个。</translation>
    </message>
    <message>
      <source>Boundary noise</source>
      <translation>边界噪声</translation>
    </message>
    <message>
      <source>Boundary points were found with {method}.</source>
      <translation>边界点识别采用 {method}。</translation>
    </message>
    <message>
      <source>Boundary role</source>
      <translation>边界类别</translation>
    </message>
    <message>
      <source>Brush</source>
      <translation>画笔</translation>
    </message>
    <message>
      <source>But the edge itself runs a little way off, and not through here.</source>
      <translation>但边缘本身在稍远处，并不经过这里。</translation>
    </message>
    <message>
      <source>But the points here have no weight, so they do not count.</source>
      <translation>但这里的点没有权重，因此不计入。</translation>
    </message>
    <message>
      <source>By cell</source>
      <translation>逐单元</translation>
    </message>
    <message>
      <source>By point</source>
      <translation>逐点</translation>
    </message>
    <message>
      <source>By ring</source>
      <translation>逐圈</translation>
    </message>
    <message>
      <source>C looks at the cell marked “?”. Does it join?</source>
      <translation>C 将查看标有“?”的单元。它会加入吗？</translation>
    </message>
    <message>
      <source>C&amp;lear the selection</source>
      <translation>清除选择(&amp;L)</translation>
    </message>
    <message>
      <source>C's points</source>
      <translation>C 的点</translation>
    </message>
    <message>
      <source>CSV, Excel, Parquet, GIS layers, FCS, FITS, HDF5 and more</source>
      <translation>CSV、Excel、Parquet、GIS 图层、FCS、FITS、HDF5 等</translation>
    </message>
    <message>
      <source>Cancel</source>
      <translation>取消</translation>
    </message>
    <message>
      <source>Cell density</source>
      <translation>单元密度</translation>
    </message>
    <message>
      <source>Cell size</source>
      <translation>网格边长</translation>
    </message>
    <message>
      <source>Cell under test</source>
      <translation>受检单元</translation>
    </message>
    <message>
      <source>Cell {cell} and its neighbours make a cross that holds {total} points. The deeper a cell lies inside a shape, the fuller its cross.</source>
      <translation>单元 {cell} 与其邻居构成的十字内有 {total} 个点。单元越深入形状内部，十字就越满。</translation>
    </message>
    <message>
      <source>Cell {cell} has given its last point to {cluster}. It held only {density}, so the cluster does not grow on from it.</source>
      <translation>单元 {cell} 已把最后一个点交给{cluster}。它原本只有 {density} 个点，所以簇不从它继续生长。</translation>
    </message>
    <message>
      <source>Cell {cell} has given its last point to {cluster}. It held {density}, enough to become a member and look at its own neighbours.</source>
      <translation>单元 {cell} 已把最后一个点交给{cluster}。它原有 {density} 个点，足以成为成员并查看自己的邻居。</translation>
    </message>
    <message>
      <source>Cell {cell} is a boundary cell.</source>
      <translation>单元 {cell} 是边界单元。</translation>
    </message>
    <message>
      <source>Cell {cell} is about to check its sides.</source>
      <translation>单元 {cell} 即将检查它的各侧。</translation>
    </message>
    <message>
      <source>Cell {cell} is dense enough to join {cluster}: it holds {density} beside the {beside} of member {source}, and {ratio} is above the density ratio {ddt}.</source>
      <translation>单元 {cell} 足够稠密，加入{cluster}：它有 {density} 个点，成员 {source} 有 {beside} 个，比值 {ratio} 高于密度比 {ddt}。</translation>
    </message>
    <message>
      <source>Cell {cell} is dense: {density} ≥ {cut}.</source>
      <translation>单元 {cell} 是稠密的：{density} ≥ {cut}。</translation>
    </message>
    <message>
      <source>Cell {cell} is in the band {cut} ≤ {density} &lt; {above}.</source>
      <translation>单元 {cell} 位于密度带 {cut} ≤ {density} &lt; {above}。</translation>
    </message>
    <message>
      <source>Cell {cell} is inside: on every side it has a neighbour whose cross is much like its own.</source>
      <translation>单元 {cell} 在内部：它每一侧都有邻居，且邻居的十字与它的相近。</translation>
    </message>
    <message>
      <source>Cell {cell} is noise, because all its sides are open.</source>
      <translation>单元 {cell} 是噪声，因为它的各侧全部开放。</translation>
    </message>
    <message>
      <source>Cell {cell} is open on {sides}. Just behind its side {side} lie {inside} points, but only about {expected} as far beyond it: a steep drop, and too large to be chance.</source>
      <translation>单元 {cell} 在 {sides} 侧开放。紧靠其 {side} 侧以内有 {inside} 个点，以外同样远处却只有约 {expected} 个：下降陡峭，且大到不可能出于偶然。</translation>
    </message>
    <message>
      <source>Cell {cell} is sparse: {density} &lt; {cut}.</source>
      <translation>单元 {cell} 是稀疏的：{density} &lt; {cut}。</translation>
    </message>
    <message>
      <source>Cell {cell} is too sparse to join {cluster}: it holds {density} beside the {beside} of member {source}, and {ratio} is not above the density ratio {ddt}. So {source} is a border cell.</source>
      <translation>单元 {cell} 太稀疏，不能加入{cluster}：它有 {density} 个点，成员 {source} 有 {beside} 个，比值 {ratio} 不高于密度比 {ddt}。因此 {source} 是边界单元。</translation>
    </message>
    <message>
      <source>Cells</source>
      <translation>单元</translation>
    </message>
    <message>
      <source>Cells at or above the lowest threshold, in one shade for each band.</source>
      <translation>达到最低阈值的单元，每个密度带一种深浅。</translation>
    </message>
    <message>
      <source>Cells at or above this rung. Their mean density is the next rung.</source>
      <translation>达到这一级的单元。其平均密度即下一级。</translation>
    </message>
    <message>
      <source>Cells by density</source>
      <translation>单元的密度分布</translation>
    </message>
    <message>
      <source>Cells measure {width} m. {rule}</source>
      <translation>单元边长 {width} 米。{rule}</translation>
    </message>
    <message>
      <source>Cells measure {width}. {rule}</source>
      <translation>单元边长 {width}。{rule}</translation>
    </message>
    <message>
      <source>Cells of one band that touch form a cluster.</source>
      <translation>同一密度带中相接的单元构成一个簇。</translation>
    </message>
    <message>
      <source>Cells of that size would be too many to number. Make them larger.</source>
      <translation>这种大小的单元数量太多，无法编号。请增大单元。</translation>
    </message>
    <message>
      <source>Cells per axis</source>
      <translation>每轴单元数</translation>
    </message>
    <message>
      <source>Cells that are averaged</source>
      <translation>参与求平均的单元</translation>
    </message>
    <message>
      <source>Cells that reach a chosen rung are dense. Those from one cut up to the next are a band.</source>
      <translation>达到所选某一级的单元是稠密的。从一个切分到下一个切分之间的单元是一个密度带。</translation>
    </message>
    <message>
      <source>Cells that touch no dense one are noise. That is all of GRPC. Now click T2 in the histogram to cut there too: the cells between two cuts, a band, cluster on their own.</source>
      <translation>不与稠密单元相接的单元是噪声。GRPC 到此讲完。现在点击直方图中的 T2，在那里也切一次：两个切分之间的单元（一个密度带）单独成簇。</translation>
    </message>
    <message>
      <source>Cells with an open side that are not noise.</source>
      <translation>有开放侧且不是噪声的单元。</translation>
    </message>
    <message>
      <source>Cells with every side open.</source>
      <translation>各侧全部开放的单元。</translation>
    </message>
    <message>
      <source>Cells with no open side.</source>
      <translation>没有开放侧的单元。</translation>
    </message>
    <message>
      <source>Centre on the current settings</source>
      <translation>以当前设置为中心</translation>
    </message>
    <message>
      <source>Centre {name}</source>
      <translation>中心 {name}</translation>
    </message>
    <message>
      <source>Centroid line</source>
      <translation>质心线</translation>
    </message>
    <message>
      <source>Chain to the seed</source>
      <translation>通向种子的链</translation>
    </message>
    <message>
      <source>Chance could do that.</source>
      <translation>这可能出于偶然。</translation>
    </message>
    <message>
      <source>Change the file…</source>
      <translation>更换文件…</translation>
    </message>
    <message>
      <source>Checking the data file</source>
      <translation>正在检查数据文件</translation>
    </message>
    <message>
      <source>Children</source>
      <translation>子簇数</translation>
    </message>
    <message>
      <source>Choose 2 to {most:,} columns, not {count:,}.</source>
      <translation>请选择 2 到 {most:,} 列，而不是 {count:,} 列。</translation>
    </message>
    <message>
      <source>Choose GECM or GRPC to map their settings.</source>
      <translation>选择 GECM 或 GRPC 以绘制其参数图。</translation>
    </message>
    <message>
      <source>Choose a clustering method, a boundary method or both.</source>
      <translation>请选择聚类方法、边界方法或两者。</translation>
    </message>
    <message>
      <source>Choose a column</source>
      <translation>选择一列</translation>
    </message>
    <message>
      <source>Choose a column to cluster the rows of each value on their own. Or drop several files, or a folder, on the window.</source>
      <translation>选择一列，对每个值的行单独聚类。也可以将多个文件或一个文件夹拖到窗口上。</translation>
    </message>
    <message>
      <source>Choose a layer or an image</source>
      <translation>选择图层或图像</translation>
    </message>
    <message>
      <source>Choose a rung. Cells that reach it are dense.</source>
      <translation>选择一级。达到这一级的单元是稠密的。</translation>
    </message>
    <message>
      <source>Choose another name</source>
      <translation>另选文件名</translation>
    </message>
    <message>
      <source>Choose columns</source>
      <translation>选择列</translation>
    </message>
    <message>
      <source>Choose every setting from the data again.</source>
      <translation>重新根据数据选择所有设置。</translation>
    </message>
    <message>
      <source>Choose other columns</source>
      <translation>选择其他列</translation>
    </message>
    <message>
      <source>Choose the columns of space, which time is not among.</source>
      <translation>请选择空间坐标列，其中不能包含时间列。</translation>
    </message>
    <message>
      <source>Choosing settings</source>
      <translation>正在选择设置</translation>
    </message>
    <message>
      <source>Clear</source>
      <translation>清除</translation>
    </message>
    <message>
      <source>Clear the drawing</source>
      <translation>清空绘图</translation>
    </message>
    <message>
      <source>Clear the list</source>
      <translation>清空列表</translation>
    </message>
    <message>
      <source>Click a cluster to see what sets it apart, and a column's name to colour the picture by it.</source>
      <translation>点击一个簇可查看它的不同之处，点击列名可按该列为图着色。</translation>
    </message>
    <message>
      <source>Click a point to see its row, and why it got its label.</source>
      <translation>单击一个点，查看它所在的行及其标签的由来。</translation>
    </message>
    <message>
      <source>Climb</source>
      <translation>爬升</translation>
    </message>
    <message>
      <source>Close</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>Close this panel</source>
      <translation>关闭此面板</translation>
    </message>
    <message>
      <source>Closing as soon as the file is written</source>
      <translation>文件写完后即关闭</translation>
    </message>
    <message>
      <source>Cluster</source>
      <translation>簇</translation>
    </message>
    <message>
      <source>Cluster &amp;only the selection</source>
      <translation>仅对所选聚类(&amp;O)</translation>
    </message>
    <message>
      <source>Cluster count</source>
      <translation>簇的数量</translation>
    </message>
    <message>
      <source>Cluster each value on its own</source>
      <translation>对每个值单独聚类</translation>
    </message>
    <message>
      <source>Cluster numbers</source>
      <translation>簇编号</translation>
    </message>
    <message>
      <source>Cluster only the selection</source>
      <translation>仅对所选聚类</translation>
    </message>
    <message>
      <source>Cluster only these</source>
      <translation>仅对这些行聚类</translation>
    </message>
    <message>
      <source>Cluster table</source>
      <translation>簇表</translation>
    </message>
    <message>
      <source>Cluster {label}</source>
      <translation>簇 {label}</translation>
    </message>
    <message>
      <source>Cluster {label} starts at a core point.</source>
      <translation>簇 {label} 从一个核心点开始。</translation>
    </message>
    <message>
      <source>Cluster {label}: it lies within the reach of that cluster's nearest point in {project}.</source>
      <translation>簇 {label}：它位于 {project} 中该簇最近点的可达范围内。</translation>
    </message>
    <message>
      <source>Clustered</source>
      <translation>已聚类</translation>
    </message>
    <message>
      <source>Clustering {count:,} of {all:,} rows</source>
      <translation>正对 {all:,} 行中的 {count:,} 行聚类</translation>
    </message>
    <message>
      <source>Clusters</source>
      <translation>聚类</translation>
    </message>
    <message>
      <source>Clusters are near in this column as well as in space.</source>
      <translation>簇中的点在空间上和这一列上都相近。</translation>
    </message>
    <message>
      <source>Clusters of fewer points are shown as noise. 1 keeps every cluster.</source>
      <translation>点数更少的簇显示为噪声。设为 1 则保留所有簇。</translation>
    </message>
    <message>
      <source>Clusters were found with {method}.</source>
      <translation>聚类采用 {method}。</translation>
    </message>
    <message>
      <source>Clusters: {count:,}. Points clustered: {share}.</source>
      <translation>簇：{count:,}。已聚类的点：{share}。</translation>
    </message>
    <message>
      <source>Clusters: {count:,}. Stability: {stability:.2f}. Noise: {noise:.0%}.</source>
      <translation>簇：{count:,}。稳定性：{stability:.2f}。噪声：{noise:.0%}。</translation>
    </message>
    <message>
      <source>Coarse</source>
      <translation>粗边界</translation>
    </message>
    <message>
      <source>Coarse boundary point: it is at an edge, but others lie further out.</source>
      <translation>粗边界点：它位于边缘，但还有别的点更靠外。</translation>
    </message>
    <message>
      <source>Coarse boundary point: its cell {cell} is open on {sides}.</source>
      <translation>粗边界点：所在单元 {cell} 在 {sides} 侧开放。</translation>
    </message>
    <message>
      <source>Coarse only</source>
      <translation>仅粗边界</translation>
    </message>
    <message>
      <source>Coarse points</source>
      <translation>粗边界点</translation>
    </message>
    <message>
      <source>Coarse points level with or beyond their cell's centroid, towards an open side.</source>
      <translation>朝开放侧与单元质心齐平或更靠外的粗边界点。</translation>
    </message>
    <message>
      <source>Coastlines</source>
      <translation>海岸线</translation>
    </message>
    <message>
      <source>Code</source>
      <translation>代码</translation>
    </message>
    <message>
      <source>Cofactor</source>
      <translation>辅因子</translation>
    </message>
    <message>
      <source>Colour by</source>
      <translation>着色依据</translation>
    </message>
    <message>
      <source>Colour by cluster</source>
      <translation>按簇着色</translation>
    </message>
    <message>
      <source>Colours repeat</source>
      <translation>颜色有重复</translation>
    </message>
    <message>
      <source>Column</source>
      <translation>列</translation>
    </message>
    <message>
      <source>Column of labels</source>
      <translation>标签列</translation>
    </message>
    <message>
      <source>Column to filter by</source>
      <translation>用于筛选的列</translation>
    </message>
    <message>
      <source>Column {column} has over {limit:,} different values. Choose another.</source>
      <translation>列 {column} 的不同取值超过 {limit:,} 个。请另选一列。</translation>
    </message>
    <message>
      <source>Column “{name}” is chosen twice. Choose another.</source>
      <translation>列“{name}”被选了两次。请另选一列。</translation>
    </message>
    <message>
      <source>Column: {name}</source>
      <translation>列：{name}</translation>
    </message>
    <message>
      <source>Columns</source>
      <translation>列</translation>
    </message>
    <message>
      <source>Columns that set the cluster apart</source>
      <translation>使该簇与众不同的列</translation>
    </message>
    <message>
      <source>Comma</source>
      <translation>逗号</translation>
    </message>
    <message>
      <source>Commonest {name}</source>
      <translation>{name} 众数</translation>
    </message>
    <message>
      <source>Compare</source>
      <translation>比较</translation>
    </message>
    <message>
      <source>Compare only the rows' directions. Use it for embeddings.</source>
      <translation>只比较各行的方向。适用于嵌入向量。</translation>
    </message>
    <message>
      <source>Comparing labels</source>
      <translation>正在比较标签</translation>
    </message>
    <message>
      <source>Comparing the clusters</source>
      <translation>正在比较各簇</translation>
    </message>
    <message>
      <source>Compiling. This happens only once.</source>
      <translation>正在编译，仅此一次。</translation>
    </message>
    <message>
      <source>Complex data not supported. Coordinates must be real numbers.</source>
      <translation>不支持复数数据。坐标必须是实数。</translation>
    </message>
    <message>
      <source>Component 1</source>
      <translation>主成分 1</translation>
    </message>
    <message>
      <source>Component 2</source>
      <translation>主成分 2</translation>
    </message>
    <message>
      <source>Compress a long tail: log for positive values, asinh for any.</source>
      <translation>压缩长尾：对数适用于正值，asinh 适用于任意值。</translation>
    </message>
    <message>
      <source>Connect</source>
      <translation>连通</translation>
    </message>
    <message>
      <source>Connected now</source>
      <translation>本步连通</translation>
    </message>
    <message>
      <source>Connecting dense cells</source>
      <translation>正在连接稠密单元</translation>
    </message>
    <message>
      <source>Contrast</source>
      <translation>对比度</translation>
    </message>
    <message>
      <source>Coordinate {axis}</source>
      <translation>坐标 {axis}</translation>
    </message>
    <message>
      <source>Coordinate {number} has values beyond ±1e100, too large to measure. Remove those rows, or use asinh.</source>
      <translation>坐标 {number} 有超出 ±1e100 的值，过大而无法度量。请删除这些行，或使用 asinh。</translation>
    </message>
    <message>
      <source>Coordinate {number} has values of zero or less, which have no log. Use asinh.</source>
      <translation>坐标 {number} 有零或负值，无法取对数。请使用 asinh。</translation>
    </message>
    <message>
      <source>Coordinate {number} varies by less than 1e-100, too little to measure. Use other units, or log.</source>
      <translation>坐标 {number} 的变化小于 1e-100，过小而无法度量。请换用其他单位，或取对数。</translation>
    </message>
    <message>
      <source>Copied a Python script that gives these labels</source>
      <translation>已复制可得到这些标签的 Python 脚本</translation>
    </message>
    <message>
      <source>Copied a Python script that gives this pooled table</source>
      <translation>已复制可得到此汇总表的 Python 脚本</translation>
    </message>
    <message>
      <source>Copied a command that gives these labels</source>
      <translation>已复制可得到这些标签的命令</translation>
    </message>
    <message>
      <source>Copied a command that gives this pooled table</source>
      <translation>已复制可得到此汇总表的命令</translation>
    </message>
    <message>
      <source>Copied a paragraph on the methods</source>
      <translation>已复制方法段落</translation>
    </message>
    <message>
      <source>Copied the picture</source>
      <translation>已复制图片</translation>
    </message>
    <message>
      <source>Copies that join with it: {copies:,}.</source>
      <translation>随它一起加入的重复点：{copies:,} 个。</translation>
    </message>
    <message>
      <source>Copy as P&amp;ython</source>
      <translation>复制为 Python(&amp;Y)</translation>
    </message>
    <message>
      <source>Copy as co&amp;mmand</source>
      <translation>复制为命令(&amp;M)</translation>
    </message>
    <message>
      <source>Copy me&amp;thods paragraph</source>
      <translation>复制方法段落(&amp;T)</translation>
    </message>
    <message>
      <source>Copy the p&amp;icture</source>
      <translation>复制图片(&amp;I)</translation>
    </message>
    <message>
      <source>Copy the report</source>
      <translation>复制报告</translation>
    </message>
    <message>
      <source>Copy the series as Python</source>
      <translation>将系列复制为 Python</translation>
    </message>
    <message>
      <source>Copy the series as command</source>
      <translation>将系列复制为命令</translation>
    </message>
    <message>
      <source>Core</source>
      <translation>核心</translation>
    </message>
    <message>
      <source>Core members</source>
      <translation>核心成员</translation>
    </message>
    <message>
      <source>Core members…</source>
      <translation>核心成员…</translation>
    </message>
    <message>
      <source>Core points</source>
      <translation>核心点</translation>
    </message>
    <message>
      <source>Core points beside it, which join too: {count:,}.</source>
      <translation>紧邻它并一同加入的核心点：{count:,} 个。</translation>
    </message>
    <message>
      <source>Core points, which count at least {least:,}: {count:,} of {points:,}.</source>
      <translation>计数至少为 {least:,} 的核心点：{points:,} 个中的 {count:,} 个。</translation>
    </message>
    <message>
      <source>Core: refused none</source>
      <translation>核心：无拒绝</translation>
    </message>
    <message>
      <source>Cosine distance</source>
      <translation>余弦距离</translation>
    </message>
    <message>
      <source>Cosine, for embeddings</source>
      <translation>余弦（用于嵌入向量）</translation>
    </message>
    <message>
      <source>Could be chance</source>
      <translation>可能是偶然</translation>
    </message>
    <message>
      <source>Count the points behind a side of a cell, I, and beyond it, E. The side is open if the drop is steep, is beyond chance, and lies at this cell.</source>
      <translation>统计单元某侧之内的点数 I 和之外的点数 E。若落差陡峭、超出偶然且恰在此单元，则该侧开放。</translation>
    </message>
    <message>
      <source>Count the points in each cell.</source>
      <translation>统计每个单元中的点数。</translation>
    </message>
    <message>
      <source>Count what an outline surrounds as part of its area.</source>
      <translation>把轮廓围住的区域也计入其面积。</translation>
    </message>
    <message>
      <source>Counted for q</source>
      <translation>q 的计数范围</translation>
    </message>
    <message>
      <source>Counting each point's neighbours</source>
      <translation>正在统计每个点的邻点</translation>
    </message>
    <message>
      <source>Counting the points in each cell</source>
      <translation>正在统计每个单元的点数</translation>
    </message>
    <message>
      <source>Counts the points on both sides of each cell, and marks a boundary where they differ by more than chance explains. It finds steps in density as well as gaps, ignores background noise, and needs no settings.</source>
      <translation>统计每个单元两侧的点数，差异超出随机波动之处即为边界。它既能发现空隙，也能发现密度的跃变，不受背景噪声影响，且无需设置。</translation>
    </message>
    <message>
      <source>Cross</source>
      <translation>十字</translation>
    </message>
    <message>
      <source>Cross totals</source>
      <translation>十字内点数</translation>
    </message>
    <message>
      <source>Crosses</source>
      <translation>十字</translation>
    </message>
    <message>
      <source>Current: {method}</source>
      <translation>当前：{method}</translation>
    </message>
    <message>
      <source>Cut</source>
      <translation>切分</translation>
    </message>
    <message>
      <source>Cut at T1 = 2, the dense cells make two clusters.</source>
      <translation>在 T1 = 2 处切分，稠密单元构成两个簇。</translation>
    </message>
    <message>
      <source>Cut at rung</source>
      <translation>切分级别</translation>
    </message>
    <message>
      <source>Cut at {cuts}: {count:,} of the {occupied:,} occupied cells hold at least that many points, and are dense. The others are sparse.</source>
      <translation>在 {cuts} 处切分：{occupied:,} 个非空单元中有 {count:,} 个至少有这么多点，是稠密单元。其余是稀疏单元。</translation>
    </message>
    <message>
      <source>Cut the points into cells, and measure each one's density.</source>
      <translation>把点划分为单元，并测量每个单元的密度。</translation>
    </message>
    <message>
      <source>D is the same in both directions, so this cell is open on every side.</source>
      <translation>两个方向上的 D 相同，所以这个单元各侧都开放。</translation>
    </message>
    <message>
      <source>Dark</source>
      <translation>深色</translation>
    </message>
    <message>
      <source>Darker cells come back better on subsamples.</source>
      <translation>颜色越深，在子样本上的重现性越好。</translation>
    </message>
    <message>
      <source>Darker cells have more clusters.</source>
      <translation>颜色越深，簇越多。</translation>
    </message>
    <message>
      <source>Data</source>
      <translation>数据</translation>
    </message>
    <message>
      <source>Data frame</source>
      <translation>数据框</translation>
    </message>
    <message>
      <source>Dates</source>
      <translation>日期</translation>
    </message>
    <message>
      <source>Day and month are in doubt in {value}. Write it as year-month-day.</source>
      <translation>无法分辨 {value} 中的日和月。请写成 年-月-日。</translation>
    </message>
    <message>
      <source>Day first</source>
      <translation>日在前</translation>
    </message>
    <message>
      <source>Deciding neighbour</source>
      <translation>起决定作用的邻居</translation>
    </message>
    <message>
      <source>Decimal mark</source>
      <translation>小数点符号</translation>
    </message>
    <message>
      <source>Degrees east and north</source>
      <translation>东经、北纬的度数</translation>
    </message>
    <message>
      <source>Dense cells</source>
      <translation>稠密单元</translation>
    </message>
    <message>
      <source>Dense cells that touch form a cluster.</source>
      <translation>相接的稠密单元构成一个簇。</translation>
    </message>
    <message>
      <source>Dense cells that touch make one group. Cells in it: {count:,}.</source>
      <translation>相接的稠密单元构成一组。其中的单元数：{count:,}。</translation>
    </message>
    <message>
      <source>Density</source>
      <translation>密度</translation>
    </message>
    <message>
      <source>Density ratio</source>
      <translation>密度比</translation>
    </message>
    <message>
      <source>Density thresholds</source>
      <translation>密度阈值</translation>
    </message>
    <message>
      <source>Detail</source>
      <translation>细节</translation>
    </message>
    <message>
      <source>Differs</source>
      <translation>不一致</translation>
    </message>
    <message>
      <source>Discard a name</source>
      <translation>丢弃名称</translation>
    </message>
    <message>
      <source>Discard all edits</source>
      <translation>放弃所有编辑</translation>
    </message>
    <message>
      <source>Discard edits</source>
      <translation>放弃编辑</translation>
    </message>
    <message>
      <source>Discard them</source>
      <translation>放弃这些编辑</translation>
    </message>
    <message>
      <source>Discard {name}</source>
      <translation>丢弃 {name}</translation>
    </message>
    <message>
      <source>Dismiss</source>
      <translation>关闭提示</translation>
    </message>
    <message>
      <source>Distance</source>
      <translation>距离</translation>
    </message>
    <message>
      <source>Distances in S(p)</source>
      <translation>S(p) 中的距离</translation>
    </message>
    <message>
      <source>Distances were Euclidean, in {unit}.</source>
      <translation>距离为欧氏距离，单位为 {unit}。</translation>
    </message>
    <message>
      <source>Distances were Euclidean.</source>
      <translation>距离为欧氏距离。</translation>
    </message>
    <message>
      <source>Distances were cosine distances.</source>
      <translation>距离为余弦距离。</translation>
    </message>
    <message>
      <source>Distances were measured as angles on the sky.</source>
      <translation>距离按天球上的角度度量。</translation>
    </message>
    <message>
      <source>Distances were measured over a spherical Earth.</source>
      <translation>距离在球形地球上度量。</translation>
    </message>
    <message>
      <source>Does the sparse cell marked “?” join a cluster?</source>
      <translation>标有“?”的稀疏单元会加入某个簇吗？</translation>
    </message>
    <message>
      <source>Don't save</source>
      <translation>不保存</translation>
    </message>
    <message>
      <source>Done. Clusters of {min_size:,} or more points: {clusters:,}. Noise: {noise:,} of {points:,} points.</source>
      <translation>完成。至少含 {min_size:,} 个点的簇：{clusters:,} 个。噪声：{points:,} 个点中的 {noise:,} 个。</translation>
    </message>
    <message>
      <source>Done. Clusters: {clusters:,}. Noise: {noise:,} of {points:,} points.</source>
      <translation>完成。簇：{clusters:,} 个。噪声：{points:,} 个点中的 {noise:,} 个。</translation>
    </message>
    <message>
      <source>Dots per inch, of whatever is not a vector.</source>
      <translation>非矢量部分的每英寸点数。</translation>
    </message>
    <message>
      <source>Double-click a name to change it. Untick a cluster to hide it.</source>
      <translation>双击名称可修改。取消勾选可隐藏该簇。</translation>
    </message>
    <message>
      <source>Dra&amp;w your own points</source>
      <translation>自己绘制点(&amp;W)</translation>
    </message>
    <message>
      <source>Drag across the histogram. Exports keep the rows that are left out.</source>
      <translation>在直方图上拖动以选择范围。被排除的行在导出时仍会保留。</translation>
    </message>
    <message>
      <source>Drag to draw points, or click for one.
The clusters follow as you go.</source>
      <translation>拖动以绘制点，单击则只画一个点。
聚类结果会随之更新。</translation>
    </message>
    <message>
      <source>Drag to turn. Right-drag to move.</source>
      <translation>拖动以旋转，右键拖动以平移。</translation>
    </message>
    <message>
      <source>Draw a rectangle or a lasso to list only its rows.</source>
      <translation>画一个矩形或套索，即可只列出其中的行。</translation>
    </message>
    <message>
      <source>Draw your own points</source>
      <translation>自己绘制点</translation>
    </message>
    <message>
      <source>Drawing</source>
      <translation>绘图</translation>
    </message>
    <message>
      <source>Drawing the animation</source>
      <translation>正在绘制动画</translation>
    </message>
    <message>
      <source>Drawing the figure</source>
      <translation>正在绘制插图</translation>
    </message>
    <message>
      <source>Drawing the map</source>
      <translation>正在绘制映射图</translation>
    </message>
    <message>
      <source>Drawing these points</source>
      <translation>绘制这些点</translation>
    </message>
    <message>
      <source>Drawing…</source>
      <translation>正在绘制…</translation>
    </message>
    <message>
      <source>Drop a table of points here</source>
      <translation>将点数据表拖放到此处</translation>
    </message>
    <message>
      <source>Drops</source>
      <translation>落差</translation>
    </message>
    <message>
      <source>Duration</source>
      <translation>时长</translation>
    </message>
    <message>
      <source>E has no free point left. Does it become a member?</source>
      <translation>E 已没有未归类的点。它会成为成员吗？</translation>
    </message>
    <message>
      <source>E's points have all joined, and it held at least 2, so it queues behind #1. That one has no free neighbour to look at. Your turn: will E let in the cell marked “?”?</source>
      <translation>E 的点已全部加入，且它原有至少 2 个点，所以排在 #1 之后。#1 没有空闲的相邻单元可看。轮到你了：E 会让标有“?”的单元加入吗？</translation>
    </message>
    <message>
      <source>Each cell follows a denser neighbour, or starts a peak. Down to {times} times the highest density, the peaks number {peaks:,}.</source>
      <translation>每个单元跟随更稠密的邻居，或自成一个峰。降至最高密度的 {times} 倍时，共有 {peaks:,} 个峰。</translation>
    </message>
    <message>
      <source>Each cell follows a denser neighbour, up to a peak.</source>
      <translation>每个单元跟随更密的邻居，直到峰顶。</translation>
    </message>
    <message>
      <source>Each cell gives the number of clusters, and below it their stability from 0 to 1. Trust a dark patch where the number hardly changes. Click a cell to use it.</source>
      <translation>每格上方是簇的数量，下方是其稳定性（0 至 1）。颜色深且数量几乎不变的区域较为可信。单击一格即可采用。</translation>
    </message>
    <message>
      <source>Each cell's density, in one shade for each band between the thresholds.</source>
      <translation>每个单元的密度，阈值之间的每个密度带一种深浅。</translation>
    </message>
    <message>
      <source>Each cluster that is found keeps the one around it as its parent.</source>
      <translation>找到的每个簇都以包含它的簇为父簇。</translation>
    </message>
    <message>
      <source>Each column of the array was read as a point.</source>
      <translation>数组的每一列被读作一个点。</translation>
    </message>
    <message>
      <source>Each column scaled</source>
      <translation>各列分别缩放</translation>
    </message>
    <message>
      <source>Each column was scaled by the range from its 1st to its 99th percentile.</source>
      <translation>各列按其第 1 至第 99 百分位数的范围缩放。</translation>
    </message>
    <message>
      <source>Each coordinate was scaled by the range from its 5th to its 95th percentile.</source>
      <translation>各坐标按其第 5 至第 95 百分位数的范围缩放。</translation>
    </message>
    <message>
      <source>Each is compared with its neighbours, to find where the points stop or thin out.</source>
      <translation>每个单元都与邻居比较，以找出点终止或变稀之处。</translation>
    </message>
    <message>
      <source>Each line leads from a cell to the denser neighbour that it follows.</source>
      <translation>每条线从一个单元指向它所跟随的更稠密的邻居。</translation>
    </message>
    <message>
      <source>Each member C in the queue looks at the free cells E that touch it, left to right and bottom to top. E joins the queue if den(E) / den(C) &gt; DDT. If C refuses any, it is a border cell; if none, core.</source>
      <translation>队列中的每个成员 C 从左到右、从下到上查看与它相接的空闲单元 E。若 den(E) / den(C) &gt; DDT，E 加入队列。C 若拒绝过任何单元，就是边界单元；否则是核心单元。</translation>
    </message>
    <message>
      <source>Each point counts the points within {reach}, itself included.</source>
      <translation>每个点统计 {reach} 内的点数（含自身）。</translation>
    </message>
    <message>
      <source>Each point of a multipoint has a row of its own.</source>
      <translation>多点要素中的每个点各占一行。</translation>
    </message>
    <message>
      <source>Earlier: {reason}</source>
      <translation>此前：{reason}</translation>
    </message>
    <message>
      <source>Edit</source>
      <translation>编辑</translation>
    </message>
    <message>
      <source>Edit {number}: {what}. It went from {before} to {after}.</source>
      <translation>编辑 {number}：{what}。该点从{before}变为{after}。</translation>
    </message>
    <message>
      <source>Edited by hand</source>
      <translation>已手动编辑</translation>
    </message>
    <message>
      <source>Editing the clusters</source>
      <translation>正在编辑簇</translation>
    </message>
    <message>
      <source>Edits elsewhere changed its cluster's number from {before} to {after}.</source>
      <translation>其他位置的编辑使其簇编号从 {before} 变为 {after}。</translation>
    </message>
    <message>
      <source>Edits name one part's clusters, so they cannot be given for all.</source>
      <translation>编辑针对的是某一部分的簇，不能用于所有部分。</translation>
    </message>
    <message>
      <source>Edits need a clustering method.</source>
      <translation>编辑需要一种聚类方法。</translation>
    </message>
    <message>
      <source>Edits that were made on other clusters are set aside. They return with those clusters.</source>
      <translation>针对其他簇所做的编辑已暂时搁置，那些簇恢复时它们也会恢复。</translation>
    </message>
    <message>
      <source>Elevation</source>
      <translation>仰角</translation>
    </message>
    <message>
      <source>Emptied</source>
      <translation>取空</translation>
    </message>
    <message>
      <source>Encoding</source>
      <translation>编码</translation>
    </message>
    <message>
      <source>End</source>
      <translation>结束</translation>
    </message>
    <message>
      <source>End the tour</source>
      <translation>结束导览</translation>
    </message>
    <message>
      <source>Enlarge the histogram</source>
      <translation>放大直方图</translation>
    </message>
    <message>
      <source>Erase all</source>
      <translation>全部擦除</translation>
    </message>
    <message>
      <source>Eraser</source>
      <translation>橡皮擦</translation>
    </message>
    <message>
      <source>Error report</source>
      <translation>错误报告</translation>
    </message>
    <message>
      <source>Every column must hold numbers: {cause}</source>
      <translation>每一列都必须是数值：{cause}</translation>
    </message>
    <message>
      <source>Every part has the same settings.</source>
      <translation>所有部分的设置相同。</translation>
    </message>
    <message>
      <source>Every spot is a disc of this radius, such as 50 nm. On Auto, each spot finds its own size and shape.</source>
      <translation>每个热点都是此半径的圆盘，如 50 nm。设为自动时，每个热点自行确定大小和形状。</translation>
    </message>
    <message>
      <source>Every weight in “{name}” is zero.</source>
      <translation>“{name}”中的权重全部为零。</translation>
    </message>
    <message>
      <source>Excel workbook</source>
      <translation>Excel 工作簿</translation>
    </message>
    <message>
      <source>Expand</source>
      <translation>扩展</translation>
    </message>
    <message>
      <source>Expected</source>
      <translation>期望值</translation>
    </message>
    <message>
      <source>Export</source>
      <translation>导出</translation>
    </message>
    <message>
      <source>Export a figure</source>
      <translation>导出插图</translation>
    </message>
    <message>
      <source>Export the cluster table</source>
      <translation>导出簇表</translation>
    </message>
    <message>
      <source>Export the core members</source>
      <translation>导出核心成员</translation>
    </message>
    <message>
      <source>Export the differences</source>
      <translation>导出差异</translation>
    </message>
    <message>
      <source>Export the heat map</source>
      <translation>导出热图</translation>
    </message>
    <message>
      <source>Export the map as columns</source>
      <translation>将映射导出为列</translation>
    </message>
    <message>
      <source>Export the outlines</source>
      <translation>导出轮廓</translation>
    </message>
    <message>
      <source>Export the pooled table</source>
      <translation>导出汇总表</translation>
    </message>
    <message>
      <source>Export the pooled table…</source>
      <translation>导出汇总表…</translation>
    </message>
    <message>
      <source>Export the rows</source>
      <translation>导出各行</translation>
    </message>
    <message>
      <source>Export the selection</source>
      <translation>导出所选行</translation>
    </message>
    <message>
      <source>Export the step-through</source>
      <translation>导出分步演示</translation>
    </message>
    <message>
      <source>Export the strength</source>
      <translation>导出强度</translation>
    </message>
    <message>
      <source>Exported layers are placed by this system.</source>
      <translation>导出的图层按此坐标系定位。</translation>
    </message>
    <message>
      <source>Exported {name}</source>
      <translation>已导出 {name}</translation>
    </message>
    <message>
      <source>Export…</source>
      <translation>导出…</translation>
    </message>
    <message>
      <source>Extent</source>
      <translation>范围</translation>
    </message>
    <message>
      <source>Fade all but the selected points and the chosen clusters.</source>
      <translation>淡化所选点和所选簇以外的部分。</translation>
    </message>
    <message>
      <source>Failed: {count:,}.</source>
      <translation>失败：{count:,}。</translation>
    </message>
    <message>
      <source>Fails</source>
      <translation>未通过</translation>
    </message>
    <message>
      <source>Far values were clipped, and any gaps took their column's median.</source>
      <translation>极端值已截断，缺失值以所在列的中位数代替。</translation>
    </message>
    <message>
      <source>Far, repeated values were taken as missing: {values}.</source>
      <translation>这些偏远且重复的值被视为缺失：{values}。</translation>
    </message>
    <message>
      <source>Fewer</source>
      <translation>更少</translation>
    </message>
    <message>
      <source>Fewer than two cells reach T{rung} = {level}, so the ladder ends.</source>
      <translation>达到 T{rung} = {level} 的单元不足两个，阶梯到此结束。</translation>
    </message>
    <message>
      <source>File</source>
      <translation>文件</translation>
    </message>
    <message>
      <source>Fill holes in outlines</source>
      <translation>填充轮廓中的孔洞</translation>
    </message>
    <message>
      <source>Filter</source>
      <translation>筛选</translation>
    </message>
    <message>
      <source>Find</source>
      <translation>查找</translation>
    </message>
    <message>
      <source>Find a column</source>
      <translation>查找列</translation>
    </message>
    <message>
      <source>Find a value</source>
      <translation>查找值</translation>
    </message>
    <message>
      <source>Find clusters &amp;inside…</source>
      <translation>在内部查找簇(&amp;I)…</translation>
    </message>
    <message>
      <source>Find clusters inside</source>
      <translation>在内部查找簇</translation>
    </message>
    <message>
      <source>Find the places that look denser than their surroundings.</source>
      <translation>找出看起来比周围更密的位置。</translation>
    </message>
    <message>
      <source>Finding neighbours</source>
      <translation>正在查找近邻</translation>
    </message>
    <message>
      <source>Finding the named points</source>
      <translation>正在查找已命名的点</translation>
    </message>
    <message>
      <source>Finding the rows</source>
      <translation>正在查找各行</translation>
    </message>
    <message>
      <source>Finds clusters and their boundaries, and shows how it found them.</source>
      <translation>找出簇及其边界，并展示是如何找到的。</translation>
    </message>
    <message>
      <source>Finds the places that hold more points than their surroundings explain, over a background that may slope, clump or have edges. Each spot has a p-value, and all else is noise.</source>
      <translation>找出点数多于周围所能解释的位置；背景可以有坡度、成团或有边缘。每个热点都有 p 值，其余均为噪声。</translation>
    </message>
    <message>
      <source>Finds what the data holds, with no settings: groups of any shape, size and density, spots on a background, or the districts of a map. Detail moves between coarse and fine.</source>
      <translation>无需设置即可找出数据中的结构：任意形状、大小和密度的群组，背景上的热点，或地图上的片区。“细节”用于在粗细之间切换。</translation>
    </message>
    <message>
      <source>Fine</source>
      <translation>细边界</translation>
    </message>
    <message>
      <source>Fine boundary point: it is among the outermost at an edge.</source>
      <translation>细边界点：它是边缘上最靠外的点之一。</translation>
    </message>
    <message>
      <source>Fine boundary point: its cell {cell} is open on {sides}.</source>
      <translation>细边界点：所在单元 {cell} 在 {sides} 侧开放。</translation>
    </message>
    <message>
      <source>Fine points</source>
      <translation>细边界点</translation>
    </message>
    <message>
      <source>Fine zone</source>
      <translation>细边界区</translation>
    </message>
    <message>
      <source>First step</source>
      <translation>第一步</translation>
    </message>
    <message>
      <source>Fitting spots</source>
      <translation>正在拟合热点</translation>
    </message>
    <message>
      <source>Flower</source>
      <translation>花</translation>
    </message>
    <message>
      <source>Follow the active cell</source>
      <translation>跟随当前单元</translation>
    </message>
    <message>
      <source>For another cluster, choose it in the table.</source>
      <translation>要放到其他簇上，请先在表中选择它。</translation>
    </message>
    <message>
      <source>For longitude and latitude, a cell must be larger than {size}.</source>
      <translation>对于经纬度，单元必须大于 {size}。</translation>
    </message>
    <message>
      <source>Format</source>
      <translation>格式</translation>
    </message>
    <message>
      <source>Found closed</source>
      <translation>判为封闭</translation>
    </message>
    <message>
      <source>Found open</source>
      <translation>判为开放</translation>
    </message>
    <message>
      <source>Fourteen points, few enough to check every fraction by hand.</source>
      <translation>十四个点，每个分数都可以手算核对。</translation>
    </message>
    <message>
      <source>Free cells that failed the density ratio.</source>
      <translation>未通过密度比检验的空闲单元。</translation>
    </message>
    <message>
      <source>From</source>
      <translation>从</translation>
    </message>
    <message>
      <source>From C to a neighbour E that does not join.</source>
      <translation>从 C 指向未加入的邻居 E。</translation>
    </message>
    <message>
      <source>From C to a neighbour E that joins.</source>
      <translation>从 C 指向加入的邻居 E。</translation>
    </message>
    <message>
      <source>From a core point to one that it reaches.</source>
      <translation>从核心点连到它可达的点。</translation>
    </message>
    <message>
      <source>From a sparse cell's centroid to a dense neighbour's that is within 1.5 cells.</source>
      <translation>从稀疏单元的质心指向 1.5 个单元以内的稠密邻居的质心。</translation>
    </message>
    <message>
      <source>From a sparse cell's centroid to the nearest of a dense neighbour.</source>
      <translation>从稀疏单元的质心指向最近的稠密邻居的质心。</translation>
    </message>
    <message>
      <source>From end to end along the direction in which the cluster spreads most.</source>
      <translation>沿簇延展最大的方向，从一端到另一端的距离。</translation>
    </message>
    <message>
      <source>From its first point to its last.</source>
      <translation>从第一个点到最后一个点。</translation>
    </message>
    <message>
      <source>From line {line:,} on, rows hold totals or notes and are skipped.</source>
      <translation>从第 {line:,} 行起为合计或备注，已跳过。</translation>
    </message>
    <message>
      <source>From p to q, the nearest of C's points, and on to r, the nearest of them to q.</source>
      <translation>从 p 到 C 的点中离它最近的 q，再到其中离 q 最近的 r。</translation>
    </message>
    <message>
      <source>From p to the k nearest of C's points.</source>
      <translation>从 p 到 C 的点中最近的 k 个。</translation>
    </message>
    <message>
      <source>From the centroid to an open side.</source>
      <translation>从质心到开放侧。</translation>
    </message>
    <message>
      <source>From −1, where all its values are below the rest's, to 1, where all are above.</source>
      <translation>从 −1（其所有值都低于其余点）到 1（所有值都高于其余点）。</translation>
    </message>
    <message>
      <source>Further coordinates were scaled to the spread of the places.</source>
      <translation>其余坐标按位置的分布范围缩放。</translation>
    </message>
    <message>
      <source>GECM counts the points in each cell, and grows one cluster at a time. Grey points are free: no cluster has them yet. Which cell would you start from?</source>
      <translation>GECM 统计每个单元的点数，每次生长一个簇。灰色的点尚未归类。你会从哪个单元开始？</translation>
    </message>
    <message>
      <source>GECM grows each shape from its densest cell.</source>
      <translation>GECM 从密度最大的单元长出每个形状。</translation>
    </message>
    <message>
      <source>GECM: a worked example</source>
      <translation>GECM：算例</translation>
    </message>
    <message>
      <source>GRPC asks how many points make a cell dense, and lets the counts answer. The histogram sorts the same cells by their counts: seven of them hold one point.</source>
      <translation>多少个点才算稠密？GRPC 让点数自己回答。直方图把同样的单元按点数排列：其中七个只有一个点。</translation>
    </message>
    <message>
      <source>GRPC lifts clusters out of their background.</source>
      <translation>GRPC 把簇从背景中分离出来。</translation>
    </message>
    <message>
      <source>GRPC: the paper's example</source>
      <translation>GRPC：论文中的例子</translation>
    </message>
    <message>
      <source>Generated data</source>
      <translation>生成的数据</translation>
    </message>
    <message>
      <source>Give a path, a data frame, or an array with a row for each point.</source>
      <translation>请提供路径、数据框，或每行对应一个点的数组。</translation>
    </message>
    <message>
      <source>Give cells as one number, or one for each of the {n} axes.</source>
      <translation>单元数应为一个数，或为 {n} 个轴各给一个数。</translation>
    </message>
    <message>
      <source>Give either cells or cell_size, not both.</source>
      <translation>cells 和 cell_size 只能给出一个。</translation>
    </message>
    <message>
      <source>Give either levels or thresholds, not both.</source>
      <translation>级别和阈值只能给出其一。</translation>
    </message>
    <message>
      <source>Give every column the same spread. Use it for columns in unrelated units.</source>
      <translation>使每一列的离散程度相同。适用于单位互不相关的列。</translation>
    </message>
    <message>
      <source>Give one cofactor, or one for each of the {n} asinh columns.</source>
      <translation>请给出一个辅因子，或为 {n} 个 asinh 列各给一个。</translation>
    </message>
    <message>
      <source>Give one transform for each of the {n} columns.</source>
      <translation>请为 {n} 列各给出一种变换。</translation>
    </message>
    <message>
      <source>Give the time window a unit, as in {number:g} d.</source>
      <translation>请为时间窗口注明单位，如 {number:g} d。</translation>
    </message>
    <message>
      <source>Give the turn as two angles: the azimuth and the elevation.</source>
      <translation>请用两个角度指定旋转：方位角和仰角。</translation>
    </message>
    <message>
      <source>Go to step {step:,}</source>
      <translation>转到第 {step:,} 步</translation>
    </message>
    <message>
      <source>Going through the steps</source>
      <translation>正在遍历各步</translation>
    </message>
    <message>
      <source>Green points are the fine boundary; with the orange ones they make the coarse one. That is all of BGN. Click any point for its neighbours and its D, or lower the threshold to 0.1.</source>
      <translation>绿色的点是细边界；加上橙色的点就是粗边界。BGN 到此讲完。点击任一点可查看它的邻居和 D，或把阈值降到 0.1。</translation>
    </message>
    <message>
      <source>Grid</source>
      <translation>网格</translation>
    </message>
    <message>
      <source>Grid and counts</source>
      <translation>网格与点数</translation>
    </message>
    <message>
      <source>GridLens 1.0 saved names by cluster number, and the clusters may differ now. Not exported until they are placed on a cluster: {names}</source>
      <translation>GridLens 1.0 按簇的编号保存名称，而现在的簇可能已经不同。以下名称放到某个簇上之后才会导出：{names}</translation>
    </message>
    <message>
      <source>GridLens project</source>
      <translation>GridLens 项目</translation>
    </message>
    <message>
      <source>Groups of {a:,} and {b:,} points join.</source>
      <translation>含 {a:,} 和 {b:,} 个点的两组合并。</translation>
    </message>
    <message>
      <source>Groups of {a:,} and {b:,} points stay apart.</source>
      <translation>含 {a:,} 和 {b:,} 个点的两组保持分开。</translation>
    </message>
    <message>
      <source>Grow</source>
      <translation>生长</translation>
    </message>
    <message>
      <source>Growing clusters</source>
      <translation>正在扩展簇</translation>
    </message>
    <message>
      <source>Guess again</source>
      <translation>重新推测</translation>
    </message>
    <message>
      <source>Gzipped text</source>
      <translation>Gzip 压缩文本</translation>
    </message>
    <message>
      <source>Hea&amp;t map…</source>
      <translation>热图(&amp;T)…</translation>
    </message>
    <message>
      <source>Header lines</source>
      <translation>表头行数</translation>
    </message>
    <message>
      <source>Heat map</source>
      <translation>热图</translation>
    </message>
    <message>
      <source>Height</source>
      <translation>高度</translation>
    </message>
    <message>
      <source>High</source>
      <translation>偏高</translation>
    </message>
    <message>
      <source>Higher values let a cluster take in border points that lie further out.</source>
      <translation>值越大，簇能接纳的边界点越靠外。</translation>
    </message>
    <message>
      <source>Higher values need a sharper change in density to open a cell's side.</source>
      <translation>值越大，单元的一侧需要越剧烈的密度变化才会开放。</translation>
    </message>
    <message>
      <source>Higher values need a sharper drop in density to mark a boundary.</source>
      <translation>值越大，需要越陡的密度下降才标为边界。</translation>
    </message>
    <message>
      <source>Higher values need more evidence that a drop in density is not chance.</source>
      <translation>值越大，越需要更多证据表明密度下降并非偶然。</translation>
    </message>
    <message>
      <source>Higher values stop a cluster at gentler drops in density.</source>
      <translation>值越大，簇在越平缓的密度下降处停止。</translation>
    </message>
    <message>
      <source>Histogram</source>
      <translation>直方图</translation>
    </message>
    <message>
      <source>Hold Ctrl to choose several clusters in the table.</source>
      <translation>按住 Ctrl 可在表中选择多个簇。</translation>
    </message>
    <message>
      <source>Hot spots</source>
      <translation>热点</translation>
    </message>
    <message>
      <source>Hot spots tests each spot against its surroundings.</source>
      <translation>“热点”将每个热点与其周围比较检验。</translation>
    </message>
    <message>
      <source>How far a step goes</source>
      <translation>每步的跨度</translation>
    </message>
    <message>
      <source>How far each point must look to find enough neighbours, in rising order. Those under the line are core points. Drag the line to where the curve turns up, or press Up and Down.</source>
      <translation>每个点要找到足够邻点所需的距离，按升序排列。线以下的是核心点。请把线拖到曲线开始上翘处，或按上、下键。</translation>
    </message>
    <message>
      <source>How letters are stored, such as utf-8 or cp1252.</source>
      <translation>字符的存储方式，如 utf-8 或 gb18030。</translation>
    </message>
    <message>
      <source>How many cells away a neighbour may lie. Higher values bridge wider gaps.</source>
      <translation>邻居最远可相隔几格。值越大，能跨过的空隙越宽。</translation>
    </message>
    <message>
      <source>How many cells have each density. Click a line to switch it on or off, or drag it to any density. Keys: Left and Right choose a line, Space switches it, Up and Down move it.</source>
      <translation>各密度下的单元数。单击一条线可启用或停用，也可拖到任意密度。按键：左右键选择线，空格键切换，上下键移动。</translation>
    </message>
    <message>
      <source>How many clusters were found inside this one.</source>
      <translation>在此簇内部找到的簇的数量。</translation>
    </message>
    <message>
      <source>How many the surroundings explain.</source>
      <translation>周围环境所能解释的数量。</translation>
    </message>
    <message>
      <source>How more than six columns are drawn: neighbours keeps similar rows together, and components shows the first two principal components.</source>
      <translation>超过六列时如何绘图：neighbours 让相似的行聚在一起，components 显示前两个主成分。</translation>
    </message>
    <message>
      <source>How the &amp;methods work</source>
      <translation>方法原理(&amp;M)</translation>
    </message>
    <message>
      <source>How the file is read</source>
      <translation>文件读取方式</translation>
    </message>
    <message>
      <source>How the methods work</source>
      <translation>方法原理</translation>
    </message>
    <message>
      <source>How this method works</source>
      <translation>此方法的原理</translation>
    </message>
    <message>
      <source>How well the cluster comes back when a quarter of the points is left out: 1 is exactly, and 0 is no better than chance.</source>
      <translation>去掉四分之一的点后该簇重现的程度：1 表示完全重现，0 表示与随机无异。</translation>
    </message>
    <message>
      <source>In clusters</source>
      <translation>簇内的点</translation>
    </message>
    <message>
      <source>In millimetres. A journal's column is about 89, and a page 180.</source>
      <translation>单位为毫米。期刊单栏约为 89，整页约为 180。</translation>
    </message>
    <message>
      <source>In millimetres. Left out, it follows the shape of the data.</source>
      <translation>单位为毫米。留空时随数据的形状而定。</translation>
    </message>
    <message>
      <source>In pixels. Axes, text and the legend scale with the picture.</source>
      <translation>单位为像素。坐标轴、文字和图例随图片缩放。</translation>
    </message>
    <message>
      <source>In place of the column's name.</source>
      <translation>用来代替列名。</translation>
    </message>
    <message>
      <source>In the columns' own units</source>
      <translation>按各列原单位</translation>
    </message>
    <message>
      <source>In typographic points. Journals ask for 5 to 8.</source>
      <translation>单位为磅。期刊通常要求 5 至 8。</translation>
    </message>
    <message>
      <source>In {count:,} clusters</source>
      <translation>属于 {count:,} 个簇</translation>
    </message>
    <message>
      <source>In {system}, the points lie around latitude {north:.3f}, longitude {east:.3f}.</source>
      <translation>在 {system} 中，这些点位于纬度 {north:.3f}、经度 {east:.3f} 附近。</translation>
    </message>
    <message>
      <source>Inner cells</source>
      <translation>内部单元</translation>
    </message>
    <message>
      <source>Inside</source>
      <translation>内部</translation>
    </message>
    <message>
      <source>Inside every cluster</source>
      <translation>在每个簇内</translation>
    </message>
    <message>
      <source>Inside, the spot explains a point better than the background.</source>
      <translation>在此范围内，热点比背景更能解释一个点。</translation>
    </message>
    <message>
      <source>Inspected point</source>
      <translation>所查看的点</translation>
    </message>
    <message>
      <source>Invalid parameter {name} for {estimator}. It takes {known}.</source>
      <translation>{estimator} 没有参数 {name}。可用参数为 {known}。</translation>
    </message>
    <message>
      <source>Is that at most ε, so that p joins?</source>
      <translation>它是否不超过 ε，从而 p 加入？</translation>
    </message>
    <message>
      <source>Is the point marked “?” fine, or coarse only?</source>
      <translation>标有“?”的点是细边界点，还是仅为粗边界点？</translation>
    </message>
    <message>
      <source>It does not: the jump to p is over three times the jump before it. Another border cell, nearer to p, will have its own try.</source>
      <translation>不会：到 p 的跃变是前一个跃变的三倍多。另一个离 p 更近的边界单元还会再试一次。</translation>
    </message>
    <message>
      <source>It does, and it waits in the queue to judge its own neighbours. Point at any number in the Steps panel to see where it comes from.</source>
      <translation>会。它在队列中等待，之后去判定自己的邻居。把鼠标指向“步骤”面板中的任一数字，可看到它的来源。</translation>
    </message>
    <message>
      <source>It does: an emptied cell is a bridge to further cells. The pale blue cells refused nobody, so they are core cells, although they lie on the rim.</source>
      <translation>会：被取空的单元是通向更远单元的桥。浅蓝色的单元没有拒绝过谁，所以虽在边缘，仍是核心单元。</translation>
    </message>
    <message>
      <source>It does: its point lies close to the dense cell. A sparse cell that joins passes nothing on to its own neighbours.</source>
      <translation>会：它的点离稠密单元很近。加入的稀疏单元不会再把成员资格传给自己的邻居。</translation>
    </message>
    <message>
      <source>It is 28, the fullest cross of all: this cell lies deepest inside. Point at any number in the Steps panel to see where it comes from.</source>
      <translation>是 28，所有十字中最满的：这个单元位于最深处。把鼠标指向“步骤”面板中的任一数字，可看到它的来源。</translation>
    </message>
    <message>
      <source>It is drawn where the axes are lengths in a known unit.</source>
      <translation>坐标轴为已知单位的长度时绘制。</translation>
    </message>
    <message>
      <source>It is no stray: on every side lie more points than strays would give.</source>
      <translation>它不是零散点：每一侧的点都多于零散点应有的数量。</translation>
    </message>
    <message>
      <source>It is no stray: other points close by come to {near}, and a stray has at most {most}.</source>
      <translation>它不是零散点：附近的其他点共 {near} 个，而零散点附近最多 {most} 个。</translation>
    </message>
    <message>
      <source>It is not fine: it lies at least {lead:.2g} of a cell behind the centroid on every open side.</source>
      <translation>它不是细边界点：在每个开放侧，它都比质心靠内至少 {lead:.2g} 格。</translation>
    </message>
    <message>
      <source>It joins {host}, the dense neighbour with the nearest centroid: {distance} ≤ {near} cells.</source>
      <translation>它加入质心最近的稠密邻居 {host}：{distance} ≤ {near} 格。</translation>
    </message>
    <message>
      <source>It lies far from the rest.</source>
      <translation>它远离其余的点。</translation>
    </message>
    <message>
      <source>It lies in a dense place, but one that chance could explain: p = {p:.2g}.</source>
      <translation>它位于密集处，但这可能出于偶然：p = {p:.2g}。</translation>
    </message>
    <message>
      <source>It lies level with its cell's centroid on an open side.</source>
      <translation>它在某个开放侧与单元质心齐平。</translation>
    </message>
    <message>
      <source>It lies {lead:.2g} of a cell beyond the centroid on an open side.</source>
      <translation>它在某个开放侧比质心靠外 {lead:.2g} 格。</translation>
    </message>
    <message>
      <source>It touches no dense cell.</source>
      <translation>它不与任何稠密单元相邻。</translation>
    </message>
    <message>
      <source>Its component is a rim or speck with only others like it around, so together they make a cluster. Cells in the component: {count:,}.</source>
      <translation>它所在的连通分量是薄边或碎块，周围也只有同类，因此共同构成一个簇。该分量的单元数：{count:,}。</translation>
    </message>
    <message>
      <source>Its component is a rim or speck, so the cell joins the cluster of its neighbour {host}. Cells in the component: {count:,}.</source>
      <translation>它所在的连通分量是薄边或碎块，因此该单元加入邻居 {host} 的簇。该分量的单元数：{count:,}。</translation>
    </message>
    <message>
      <source>Its points have no weight, so the cell counts as empty.</source>
      <translation>其中的点没有权重，该单元视为空。</translation>
    </message>
    <message>
      <source>Its points together with those of the clusters inside it.</source>
      <translation>此簇的点，加上其内部各簇的点。</translation>
    </message>
    <message>
      <source>Its rows will be clustered again, and the names will follow their points.</source>
      <translation>将对其各行重新聚类，名称会跟随各自的点。</translation>
    </message>
    <message>
      <source>Its surroundings</source>
      <translation>其周围</translation>
    </message>
    <message>
      <source>Its surroundings are {times} times as dense as is usual in that cluster, and no valley parts it from the rest.</source>
      <translation>其周围的密度是该簇通常密度的 {times} 倍，且没有低谷将它与其余部分隔开。</translation>
    </message>
    <message>
      <source>Its surroundings are {times} times as dense as is usual in the clusters, so a background explains it better than the edge of any cluster does.</source>
      <translation>其周围的密度是各簇通常密度的 {times} 倍，因此背景比任何簇的边缘更能解释它。</translation>
    </message>
    <message>
      <source>Join</source>
      <translation>合并</translation>
    </message>
    <message>
      <source>Joined here</source>
      <translation>在此合并</translation>
    </message>
    <message>
      <source>Joining groups</source>
      <translation>正在合并各组</translation>
    </message>
    <message>
      <source>Joins</source>
      <translation>加入</translation>
    </message>
    <message>
      <source>Keep a spot if it holds more points than chance could put there.</source>
      <translation>若热点内的点数多于偶然所能解释的，则保留它。</translation>
    </message>
    <message>
      <source>Keep apart</source>
      <translation>保持分开</translation>
    </message>
    <message>
      <source>Keep placeholders</source>
      <translation>保留占位值</translation>
    </message>
    <message>
      <source>Keep these</source>
      <translation>保留这些</translation>
    </message>
    <message>
      <source>Kept apart here</source>
      <translation>在此分开</translation>
    </message>
    <message>
      <source>Label the largest clusters, as in the table.</source>
      <translation>标注最大的各簇，编号与表中一致。</translation>
    </message>
    <message>
      <source>Label the rows with this project's clusters.</source>
      <translation>用此项目的簇标记各行。</translation>
    </message>
    <message>
      <source>Labelling the new points</source>
      <translation>正在标记新的点</translation>
    </message>
    <message>
      <source>Labelling the points</source>
      <translation>正在标记各点</translation>
    </message>
    <message>
      <source>Ladder</source>
      <translation>阶梯</translation>
    </message>
    <message>
      <source>Land and lakes, true to about 1 km.</source>
      <translation>陆地和湖泊，精度约 1 km。</translation>
    </message>
    <message>
      <source>Lasso</source>
      <translation>套索</translation>
    </message>
    <message>
      <source>Lasso on {x}, {y}</source>
      <translation>{x}、{y} 上的套索</translation>
    </message>
    <message>
      <source>Lasso on {x}, {y}, {z}</source>
      <translation>{x}、{y}、{z} 上的套索</translation>
    </message>
    <message>
      <source>Last step</source>
      <translation>最后一步</translation>
    </message>
    <message>
      <source>Layer</source>
      <translation>图层</translation>
    </message>
    <message>
      <source>Layer or table</source>
      <translation>图层或表</translation>
    </message>
    <message>
      <source>Layers and images</source>
      <translation>图层和图像</translation>
    </message>
    <message>
      <source>Layers and images &amp;beneath the points…</source>
      <translation>底图：图层和图像(&amp;B)…</translation>
    </message>
    <message>
      <source>Layers and images, the lowest first</source>
      <translation>图层和图像，最底层在前</translation>
    </message>
    <message>
      <source>Leaf</source>
      <translation>叶</translation>
    </message>
    <message>
      <source>Learn a paper's method in five minutes:</source>
      <translation>五分钟学会一篇论文的方法：</translation>
    </message>
    <message>
      <source>Learning the clusters' places</source>
      <translation>正在学习各簇的位置</translation>
    </message>
    <message>
      <source>Least neighbours</source>
      <translation>最少邻点数</translation>
    </message>
    <message>
      <source>Least strength</source>
      <translation>最低强度</translation>
    </message>
    <message>
      <source>Leave out {count:,} rows with no value</source>
      <translation>排除 {count:,} 个没有值的行</translation>
    </message>
    <message>
      <source>Leave the series</source>
      <translation>退出系列</translation>
    </message>
    <message>
      <source>Leave these out</source>
      <translation>排除这些</translation>
    </message>
    <message>
      <source>Leave this out.</source>
      <translation>不使用此项。</translation>
    </message>
    <message>
      <source>Left out: {names}.</source>
      <translation>未使用：{names}。</translation>
    </message>
    <message>
      <source>Legend</source>
      <translation>图例</translation>
    </message>
    <message>
      <source>Length</source>
      <translation>长度</translation>
    </message>
    <message>
      <source>Light</source>
      <translation>浅色</translation>
    </message>
    <message>
      <source>Line</source>
      <translation>行号</translation>
    </message>
    <message>
      <source>Line {line:,}</source>
      <translation>第 {line:,} 行</translation>
    </message>
    <message>
      <source>Line {line:,} does not fit a table of {width:,} columns: it has {cells:,}. Correct the line, or change the separator or the lines to skip.</source>
      <translation>第 {line:,} 行有 {cells:,} 个单元格，与 {width:,} 列的表格不符。请更正该行，或更改分隔符或跳过的行数。</translation>
    </message>
    <message>
      <source>Line {line:,} is not {encoding} text. Choose another encoding.</source>
      <translation>第 {line:,} 行不是 {encoding} 文本。请另选编码。</translation>
    </message>
    <message>
      <source>Line {line:,} opens a quote that it does not close. Correct the line.</source>
      <translation>第 {line:,} 行的引号没有闭合。请更正该行。</translation>
    </message>
    <message>
      <source>Line {line:,} starts a row longer than {limit} MB, which is the limit. Look for a quote that is never closed.</source>
      <translation>从第 {line:,} 行开始的记录超过了 {limit} MB 的上限。请检查是否有未闭合的引号。</translation>
    </message>
    <message>
      <source>Line {line:,} was read as part of the header. If it is a row, change the number of header lines.</source>
      <translation>第 {line:,} 行被当作表头的一部分。如果它是数据，请更改表头行数。</translation>
    </message>
    <message>
      <source>Line {line:,}, “{column}”: the decimal mark in {text} is in doubt. Choose the decimal mark, or correct the cell.</source>
      <translation>第 {line:,} 行，“{column}”：无法确定 {text} 中的小数点符号。请选择小数点符号，或更正该单元格。</translation>
    </message>
    <message>
      <source>Line {line:,}, “{column}”: {text} is not a date. Correct or empty the cell, or choose another column.</source>
      <translation>第 {line:,} 行，“{column}”：{text} 不是日期。请更正或清空该单元格，或选择其他列。</translation>
    </message>
    <message>
      <source>Line {line:,}, “{column}”: {text} is not a number. Correct or empty the cell, or choose another column.</source>
      <translation>第 {line:,} 行，“{column}”：{text} 不是数值。请更正或清空该单元格，或另选一列。</translation>
    </message>
    <message>
      <source>Line {line:,}: “{name}” is {value}, but a latitude lies within ±90. Longitude comes first.</source>
      <translation>第 {line:,} 行：“{name}”为 {value}，但纬度应在 ±90 以内。经度应排在前面。</translation>
    </message>
    <message>
      <source>Line {line:,}: “{name}” is {value}, but a longitude lies within ±360.</source>
      <translation>第 {line:,} 行：“{name}”为 {value}，但经度应在 ±360 以内。</translation>
    </message>
    <message>
      <source>Line {line:,}: “{name}” is {value}, but a weight cannot be negative.</source>
      <translation>第 {line:,} 行：“{name}”为 {value}，但权重不能为负。</translation>
    </message>
    <message>
      <source>Line {line:,}: “{name}” is {value}, which has no log. Use asinh.</source>
      <translation>第 {line:,} 行：“{name}”为 {value}，无法取对数。请使用 asinh。</translation>
    </message>
    <message>
      <source>Line {lines} lies far from the rest.</source>
      <translation>第 {lines} 行远离其余数据。</translation>
    </message>
    <message>
      <source>Line {lines} was skipped: ({values}) is no position.</source>
      <translation>已跳过第 {lines} 行：({values}) 不是位置。</translation>
    </message>
    <message>
      <source>Line {lines} was skipped: a coordinate is missing.</source>
      <translation>已跳过第 {lines} 行：缺少坐标。</translation>
    </message>
    <message>
      <source>Line {lines} was skipped: a coordinate or the weight is missing.</source>
      <translation>已跳过第 {lines} 行：缺少坐标或权重。</translation>
    </message>
    <message>
      <source>Lines 1 to {line:,} were set aside, though some hold numbers. If they are a table, save it in a file of its own.</source>
      <translation>第 1 至 {line:,} 行未被读取，但其中有些含有数字。如果它们是一张表，请单独保存为一个文件。</translation>
    </message>
    <message>
      <source>Lines among the rows that start with # or % were taken for comments: {count:,}, the first on line {line:,}.</source>
      <translation>数据行之间以 # 或 % 开头的行被当作注释：共 {count:,} 行，第一处在第 {line:,} 行。</translation>
    </message>
    <message>
      <source>Lines and polygons take no part. Their rows are skipped: {count:,}.</source>
      <translation>线和多边形不参与计算。已跳过的行数：{count:,}。</translation>
    </message>
    <message>
      <source>Lines and text are vectors. Over {count:,} points become an image.</source>
      <translation>线条和文字为矢量。点数超过 {count:,} 时存为图像。</translation>
    </message>
    <message>
      <source>Lines of names and units above the first row, or 0 for none.</source>
      <translation>首行数据上方的名称和单位所占行数，没有则为 0。</translation>
    </message>
    <message>
      <source>Lines to skip</source>
      <translation>跳过的行数</translation>
    </message>
    <message>
      <source>Link</source>
      <translation>连线</translation>
    </message>
    <message>
      <source>Linking the core points</source>
      <translation>正在连接核心点</translation>
    </message>
    <message>
      <source>Locate the file…</source>
      <translation>查找文件…</translation>
    </message>
    <message>
      <source>Longitude (first) must lie within ±360 degrees, and latitude (second) within ±90.</source>
      <translation>经度（在前）须在 ±360 度以内，纬度（在后）须在 ±90 度以内。</translation>
    </message>
    <message>
      <source>Longitude and latitude</source>
      <translation>经度和纬度</translation>
    </message>
    <message>
      <source>Longitude and latitude cannot be transformed.</source>
      <translation>经度和纬度不能做变换。</translation>
    </message>
    <message>
      <source>Longitude and latitude go with at most 6 columns, and not with cosine.</source>
      <translation>经纬度最多用于 6 列，且不能与余弦距离同用。</translation>
    </message>
    <message>
      <source>Looking for dense places</source>
      <translation>正在寻找密集处</translation>
    </message>
    <message>
      <source>Looking for missing values</source>
      <translation>正在查找缺失值</translation>
    </message>
    <message>
      <source>Low in its column</source>
      <translation>在该列中偏低</translation>
    </message>
    <message>
      <source>Lower values let the points stand out.</source>
      <translation>数值越低，点越突出。</translation>
    </message>
    <message>
      <source>Lower values merge clusters. Higher ones split them, or trim them to their cores.</source>
      <translation>数值较低时合并簇；较高时拆分簇，或将其修剪至核心。</translation>
    </message>
    <message>
      <source>Map</source>
      <translation>映射图</translation>
    </message>
    <message>
      <source>Map 1 (no unit)</source>
      <translation>映射 1（无单位）</translation>
    </message>
    <message>
      <source>Map 2 (no unit)</source>
      <translation>映射 2（无单位）</translation>
    </message>
    <message>
      <source>Markers</source>
      <translation>标志物</translation>
    </message>
    <message>
      <source>Marks</source>
      <translation>标记</translation>
    </message>
    <message>
      <source>Marks the cells that have no neighbour on some side, or a very different one, and keeps their outermost points. It sees gaps well, but takes background noise for boundary.</source>
      <translation>标出某一侧没有邻居或邻居差异很大的单元，并保留其最外侧的点。它善于发现空隙，但会把背景噪声当作边界。</translation>
    </message>
    <message>
      <source>Mean {name}</source>
      <translation>平均 {name}</translation>
    </message>
    <message>
      <source>Measuring strengths</source>
      <translation>正在计算强度</translation>
    </message>
    <message>
      <source>Measuring the background</source>
      <translation>正在测量背景</translation>
    </message>
    <message>
      <source>Measuring the clusters</source>
      <translation>正在测量各簇</translation>
    </message>
    <message>
      <source>Measuring the distances to neighbours</source>
      <translation>正在测量到邻点的距离</translation>
    </message>
    <message>
      <source>Measuring the spacing</source>
      <translation>正在测量间距</translation>
    </message>
    <message>
      <source>Median</source>
      <translation>中位数</translation>
    </message>
    <message>
      <source>Median {name}</source>
      <translation>{name} 中位数</translation>
    </message>
    <message>
      <source>Member at work</source>
      <translation>当前成员</translation>
    </message>
    <message>
      <source>Members below the least strength, which are not exported.</source>
      <translation>低于最低强度的成员，不会被导出。</translation>
    </message>
    <message>
      <source>Members beside a free cell that was too sparse to join.</source>
      <translation>旁边有因过于稀疏而未能加入的空闲单元的成员。</translation>
    </message>
    <message>
      <source>Members that are strong enough to be exported.</source>
      <translation>强度足够、会被导出的成员。</translation>
    </message>
    <message>
      <source>Members that have yet to look at their neighbours. The first few are numbered.</source>
      <translation>尚未查看邻居的成员。最前面的几个标有序号。</translation>
    </message>
    <message>
      <source>Members that refused none of their free neighbours.</source>
      <translation>没有拒绝任何空闲邻居的成员。</translation>
    </message>
    <message>
      <source>Merge clusters {which}</source>
      <translation>合并簇 {which}</translation>
    </message>
    <message>
      <source>Method</source>
      <translation>方法</translation>
    </message>
    <message>
      <source>Method to step through</source>
      <translation>要分步查看的方法</translation>
    </message>
    <message>
      <source>Mo&amp;ve the selection</source>
      <translation>移动所选点(&amp;V)</translation>
    </message>
    <message>
      <source>Molecules</source>
      <translation>分子</translation>
    </message>
    <message>
      <source>Month first</source>
      <translation>月在前</translation>
    </message>
    <message>
      <source>More</source>
      <translation>更多</translation>
    </message>
    <message>
      <source>More cells give a thinner boundary, and mark smaller gaps.</source>
      <translation>单元越多，边界越细，标出的空隙越小。</translation>
    </message>
    <message>
      <source>More cells separate closer groups, but break up sparse ones.</source>
      <translation>单元越多，越能分开相近的组，但稀疏的组会破碎。</translation>
    </message>
    <message>
      <source>More clusters</source>
      <translation>更多的簇</translation>
    </message>
    <message>
      <source>Move points to a new cluster</source>
      <translation>把点移到新簇</translation>
    </message>
    <message>
      <source>Move points to cluster {which}</source>
      <translation>把点移到簇 {which}</translation>
    </message>
    <message>
      <source>Move points to noise</source>
      <translation>把点移到噪声</translation>
    </message>
    <message>
      <source>Move the selection</source>
      <translation>移动所选点</translation>
    </message>
    <message>
      <source>Move ▾</source>
      <translation>移动 ▾</translation>
    </message>
    <message>
      <source>N(q) counts the points in cell q and in the cells up to k away along each axis.</source>
      <translation>N(q) 是单元 q 及沿各轴相距不超过 k 的单元中的点数。</translation>
    </message>
    <message>
      <source>Name</source>
      <translation>命名</translation>
    </message>
    <message>
      <source>Name or hide a cluster</source>
      <translation>命名或隐藏簇</translation>
    </message>
    <message>
      <source>Names</source>
      <translation>名称</translation>
    </message>
    <message>
      <source>Nearest neighbours</source>
      <translation>最近的邻居</translation>
    </message>
    <message>
      <source>Neighbour distances</source>
      <translation>邻点距离</translation>
    </message>
    <message>
      <source>Neighbours together</source>
      <translation>保持近邻</translation>
    </message>
    <message>
      <source>Nested densities</source>
      <translation>嵌套密度</translation>
    </message>
    <message>
      <source>Next</source>
      <translation>下一站</translation>
    </message>
    <message>
      <source>Next cluster or stage</source>
      <translation>下一个簇或阶段</translation>
    </message>
    <message>
      <source>Next refusal</source>
      <translation>下一次拒绝</translation>
    </message>
    <message>
      <source>Next: {question}</source>
      <translation>下一步：{question}</translation>
    </message>
    <message>
      <source>No cluster was found.</source>
      <translation>未发现簇。</translation>
    </message>
    <message>
      <source>No column</source>
      <translation>不按列拆分</translation>
    </message>
    <message>
      <source>No free cell holds more than the {density} of cell {cell}, so it is the seed of {cluster}.</source>
      <translation>没有哪个未归类单元的点数超过单元 {cell} 的 {density} 个，所以它是{cluster}的种子。</translation>
    </message>
    <message>
      <source>No limit</source>
      <translation>不限</translation>
    </message>
    <message>
      <source>No other core point is in reach. Border points, whose nearest core point is in this cluster: {count:,}.</source>
      <translation>没有其他可达的核心点。最近核心点属于此簇的边界点：{count:,} 个。</translation>
    </message>
    <message>
      <source>No part could be run, so there are no labels to write.</source>
      <translation>没有任何部分能够运行，因此没有可写入的标签。</translation>
    </message>
    <message>
      <source>No row has a label on both sides, so nothing can be compared.</source>
      <translation>没有哪一行在两边都有标签，无法比较。</translation>
    </message>
    <message>
      <source>No row has a number in each of {names}.</source>
      <translation>没有哪一行在 {names} 中都有数值。</translation>
    </message>
    <message>
      <source>No row has {values} in “{name}”.</source>
      <translation>“{name}”中没有值为 {values} 的行。</translation>
    </message>
    <message>
      <source>No row lies inside the chosen region.</source>
      <translation>所选区域内没有任何行。</translation>
    </message>
    <message>
      <source>No row passes the filter: {text}.</source>
      <translation>没有行满足筛选条件：{text}。</translation>
    </message>
    <message>
      <source>No row that passes the filters has a position.</source>
      <translation>满足筛选条件的行都没有位置。</translation>
    </message>
    <message>
      <source>No smaller cluster was found inside. Try another method or settings.</source>
      <translation>内部没有找到更小的簇。请尝试其他方法或设置。</translation>
    </message>
    <message>
      <source>No two columns of {name} look like coordinates. Check the separator and the decimal mark, or choose the columns.</source>
      <translation>{name} 中找不到两列像坐标的数据。请检查分隔符和小数点符号，或自行选择列。</translation>
    </message>
    <message>
      <source>No value</source>
      <translation>无值</translation>
    </message>
    <message>
      <source>No: it lies behind the centroid, nearer the inside, so it is coarse only: orange.</source>
      <translation>不是：它位于质心之后，更靠内侧，所以仅属粗边界：橙色。</translation>
    </message>
    <message>
      <source>Noise</source>
      <translation>噪声</translation>
    </message>
    <message>
      <source>Noise cells</source>
      <translation>噪声单元</translation>
    </message>
    <message>
      <source>Noise: it lies outside every cluster of {project}.</source>
      <translation>噪声：它位于 {project} 的所有簇之外。</translation>
    </message>
    <message>
      <source>Noise: its cell {cell} is isolated.</source>
      <translation>噪声：所在单元 {cell} 是孤立的。</translation>
    </message>
    <message>
      <source>Noise: the nearest point of {project} is in cluster {label}, but this one lies beyond that point's reach.</source>
      <translation>噪声：{project} 中最近的点属于簇 {label}，但此点超出了它的可达范围。</translation>
    </message>
    <message>
      <source>Noise: this is a stray point, outside any shape.</source>
      <translation>噪声：这是一个零散点，不在任何形状之内。</translation>
    </message>
    <message>
      <source>None</source>
      <translation>无</translation>
    </message>
    <message>
      <source>None (flat)</source>
      <translation>无（平面）</translation>
    </message>
    <message>
      <source>None of them is a core point.</source>
      <translation>其中没有核心点。</translation>
    </message>
    <message>
      <source>Not exported until they are placed on a cluster: {names}</source>
      <translation>以下名称放到某个簇上之后才会导出：{names}</translation>
    </message>
    <message>
      <source>Not on a boundary: its cell {cell} has no open side.</source>
      <translation>不在边界上：所在单元 {cell} 没有开放侧。</translation>
    </message>
    <message>
      <source>Not on a boundary: this point lies inside a shape.</source>
      <translation>不在边界上：此点位于形状内部。</translation>
    </message>
    <message>
      <source>Not on a map</source>
      <translation>不是地图坐标</translation>
    </message>
    <message>
      <source>Not reached yet</source>
      <translation>尚未到达</translation>
    </message>
    <message>
      <source>Not shown</source>
      <translation>未显示</translation>
    </message>
    <message>
      <source>Not stated</source>
      <translation>未指定</translation>
    </message>
    <message>
      <source>Nothing lies between {low} and {high}.</source>
      <translation>{low} 与 {high} 之间没有任何值。</translation>
    </message>
    <message>
      <source>Nothing looks like coordinates, so all the measurements are used. Or pick a pair.</source>
      <translation>没有看起来像坐标的列，因此使用所有测量值。也可以选择一对列。</translation>
    </message>
    <message>
      <source>Nothing looks like coordinates, so all {count:,} measurements are used.</source>
      <translation>没有看起来像坐标的列，因此使用全部 {count:,} 个测量值。</translation>
    </message>
    <message>
      <source>Nothing looks like coordinates, so the columns are a guess. Pick a pair, or choose on the left.</source>
      <translation>没有看起来像坐标的列，所选的列只是猜测。请挑选一对，或在左侧选择。</translation>
    </message>
    <message>
      <source>Nothing looks like coordinates, so {names} are a guess. Choose the columns if they are wrong.</source>
      <translation>没有看起来像坐标的列，{names} 只是猜测。如有不对，请自行选择列。</translation>
    </message>
    <message>
      <source>Nothing more can join this cluster. Which cell is the next seed?</source>
      <translation>再没有什么能加入这个簇了。下一个种子是哪个单元？</translation>
    </message>
    <message>
      <source>Nothing more could join, so the fullest free cell seeds the next cluster. Try to call each step before you take it, with the › button or the full stop key.</source>
      <translation>再没有什么能加入，于是最满的未归类单元成为下一个簇的种子。试着先猜每一步，再用 › 按钮或句点键验证。</translation>
    </message>
    <message>
      <source>Notice</source>
      <translation>提示</translation>
    </message>
    <message>
      <source>Now each cell checks its four sides: −x is left, +x right, −y down and +y up. This one has nothing to its left, so that side is open, and it is a boundary cell.</source>
      <translation>现在每个单元检查自己的四侧：−x 是左，+x 是右，−y 是下，+y 是上。这个单元左边什么也没有，所以该侧开放，它是边界单元。</translation>
    </message>
    <message>
      <source>Now set the border tolerance to 1.2. Only one border point will join.</source>
      <translation>现在把边界容差设为 1.2。将只有一个边界点加入。</translation>
    </message>
    <message>
      <source>Nowhere between them do the points thin out.</source>
      <translation>两者之间没有任何地方变得稀疏。</translation>
    </message>
    <message>
      <source>Observed</source>
      <translation>观测值</translation>
    </message>
    <message>
      <source>Observed over expected.</source>
      <translation>观测值除以期望值。</translation>
    </message>
    <message>
      <source>Occupied cells</source>
      <translation>非空单元</translation>
    </message>
    <message>
      <source>Of an ellipsoid with the same spread, or of the bounding box if that is less.</source>
      <translation>离散程度相同的椭球的体积；若外接盒更小，则取外接盒的体积。</translation>
    </message>
    <message>
      <source>Of eleven coarse points, nine are fine. Two points are noise.</source>
      <translation>十一个粗边界点中有九个是细边界点。两个点是噪声。</translation>
    </message>
    <message>
      <source>Of the points at this place, {share:.0%} are expected to come from the spot.</source>
      <translation>此处的点预计有 {share:.0%} 来自该热点。</translation>
    </message>
    <message>
      <source>Of the {rows:,} rows of {name}, {count:,} were analysed as points in {columns}.</source>
      <translation>{name} 的 {rows:,} 行中，有 {count:,} 行以 {columns} 为坐标参与分析。</translation>
    </message>
    <message>
      <source>Off</source>
      <translation>关闭</translation>
    </message>
    <message>
      <source>On each side, q is compared with its nearest neighbour p. D is the difference of their N, as a share of U, the points in either cross. Here every D is small: an inner cell.</source>
      <translation>在每一侧，q 都与最近的邻居 p 比较。D 是两者的 N 之差占 U（任一十字中的点数）的比例。这里每个 D 都很小：这是内部单元。</translation>
    </message>
    <message>
      <source>On each side, the cell that q is compared with.</source>
      <translation>每一侧上与 q 比较的单元。</translation>
    </message>
    <message>
      <source>On this grid the ladder has rungs 0 to {last}, and no rung {level}.</source>
      <translation>此网格的阶梯只有第 0 至 {last} 级，没有第 {level} 级。</translation>
    </message>
    <message>
      <source>Once the queue is empty, each border cell C tests each free neighbour's points p, nearest first, until one fails. p joins if the spacing S of C's points jumps at p by at most ε times the jump before it.</source>
      <translation>队列清空后，每个边界单元 C 由近及远检验各空闲邻居中的点 p，直到有一个未通过。若 C 的点的间距 S 在 p 处的跃变不超过前一次跃变的 ε 倍，则 p 加入。</translation>
    </message>
    <message>
      <source>One dot for each row.</source>
      <translation>每行一个点。</translation>
    </message>
    <message>
      <source>One is {times} times as dense as the other.</source>
      <translation>一方的密度是另一方的 {times} 倍。</translation>
    </message>
    <message>
      <source>One of them is too small to be told apart.</source>
      <translation>其中一组太小，无法区分。</translation>
    </message>
    <message>
      <source>Only Auto and Hot spots give each point a strength.</source>
      <translation>只有“自动”和“热点”方法会给出每个点的强度。</translation>
    </message>
    <message>
      <source>Only core members, which are at least this strong, are shown in full and exported.</source>
      <translation>只有强度不低于此值的核心成员才会完整显示并导出。</translation>
    </message>
    <message>
      <source>Only one cell is left, and a rung needs two, so the ladder ends. Each rung is a threshold on offer: a low one finds sparse clusters, and a high one only their cores.</source>
      <translation>只剩一个单元，而新的一级需要两个，所以阶梯结束。每一级都是可选的阈值：低的能找到稀疏的簇，高的只找到簇的核心。</translation>
    </message>
    <message>
      <source>Only one column varies. A line has no inside to put a boundary around.</source>
      <translation>只有一列在变化。直线没有内部，无法描出边界。</translation>
    </message>
    <message>
      <source>Only results on the same table can be compared.</source>
      <translation>只有同一表格上的结果才能比较。</translation>
    </message>
    <message>
      <source>Only the rows that pass are clustered. Exports keep them all.</source>
      <translation>只对满足条件的行聚类。导出时保留所有行。</translation>
    </message>
    <message>
      <source>Only the {count:,} members with a strength of at least {least:g} were kept.</source>
      <translation>仅保留强度不低于 {least:g} 的 {count:,} 个成员。</translation>
    </message>
    <message>
      <source>Only this slice</source>
      <translation>仅此切片</translation>
    </message>
    <message>
      <source>Only {count:,} lines can be set aside in this file.</source>
      <translation>此文件最多只能跳过 {count:,} 行。</translation>
    </message>
    <message>
      <source>Opacity</source>
      <translation>不透明度</translation>
    </message>
    <message>
      <source>Open</source>
      <translation>打开</translation>
    </message>
    <message>
      <source>Open &amp;recent</source>
      <translation>最近打开(&amp;R)</translation>
    </message>
    <message>
      <source>Open a file…</source>
      <translation>打开文件…</translation>
    </message>
    <message>
      <source>Open a fol&amp;der as a series…</source>
      <translation>将文件夹作为系列打开(&amp;D)…</translation>
    </message>
    <message>
      <source>Open a folder</source>
      <translation>打开文件夹</translation>
    </message>
    <message>
      <source>Open a sa&amp;mple</source>
      <translation>打开示例(&amp;M)</translation>
    </message>
    <message>
      <source>Open anyway</source>
      <translation>仍然打开</translation>
    </message>
    <message>
      <source>Open sides</source>
      <translation>开放侧</translation>
    </message>
    <message>
      <source>Open {name}, which this file is a part of.</source>
      <translation>此文件是 {name} 的一部分，请打开该文件。</translation>
    </message>
    <message>
      <source>Opening the project</source>
      <translation>正在打开项目</translation>
    </message>
    <message>
      <source>Or compare with labels that the file already has.</source>
      <translation>或与文件中已有的标签比较。</translation>
    </message>
    <message>
      <source>Or try a sample</source>
      <translation>或试用示例</translation>
    </message>
    <message>
      <source>Or type a condition</source>
      <translation>或输入条件</translation>
    </message>
    <message>
      <source>Other dense places, which chance could explain: {count:,}. They stay background.</source>
      <translation>其他可能出于偶然的密集处：{count:,} 个。它们仍属背景。</translation>
    </message>
    <message>
      <source>Other points close by come to {near}, and on one side there are no more than strays would give.</source>
      <translation>附近的其他点共 {near} 个，且有一侧的点不多于零散点应有的数量。</translation>
    </message>
    <message>
      <source>Otherwise its settings and cluster names are lost.</source>
      <translation>否则其设置和簇名称将会丢失。</translation>
    </message>
    <message>
      <source>Otherwise the drawing is lost.</source>
      <translation>否则绘图将会丢失。</translation>
    </message>
    <message>
      <source>Out of date</source>
      <translation>已过时</translation>
    </message>
    <message>
      <source>Out of date. Run again</source>
      <translation>已过时，重新运行</translation>
    </message>
    <message>
      <source>Outlines</source>
      <translation>轮廓</translation>
    </message>
    <message>
      <source>Overview</source>
      <translation>总览</translation>
    </message>
    <message>
      <source>Pan and inspect</source>
      <translation>平移与查看</translation>
    </message>
    <message>
      <source>Parent</source>
      <translation>父簇</translation>
    </message>
    <message>
      <source>Part</source>
      <translation>部分</translation>
    </message>
    <message>
      <source>Parts</source>
      <translation>各部分</translation>
    </message>
    <message>
      <source>Parts done so far: {count:,}.</source>
      <translation>已完成的部分：{count:,}。</translation>
    </message>
    <message>
      <source>Parts of the series</source>
      <translation>系列的各部分</translation>
    </message>
    <message>
      <source>Parts: {count:,}. Clusters: {clusters:,}.</source>
      <translation>部分：{count:,}。簇：{clusters:,}。</translation>
    </message>
    <message>
      <source>Paste a table</source>
      <translation>粘贴表格</translation>
    </message>
    <message>
      <source>Pasted</source>
      <translation>已粘贴</translation>
    </message>
    <message>
      <source>Pasted table</source>
      <translation>粘贴的表格</translation>
    </message>
    <message>
      <source>Pin a result, then change the method or its settings to see what moves.</source>
      <translation>固定一个结果，再更改方法或设置，查看有何变化。</translation>
    </message>
    <message>
      <source>Pin this result</source>
      <translation>固定此结果</translation>
    </message>
    <message>
      <source>Pinned: {method}</source>
      <translation>已固定：{method}</translation>
    </message>
    <message>
      <source>Pixel size</source>
      <translation>像素大小</translation>
    </message>
    <message>
      <source>Place a name</source>
      <translation>放置名称</translation>
    </message>
    <message>
      <source>Place on {label}</source>
      <translation>放到 {label}</translation>
    </message>
    <message>
      <source>Place {name} on cluster {label}</source>
      <translation>把 {name} 放到簇 {label} 上</translation>
    </message>
    <message>
      <source>Places across the globe can take at most three further columns.</source>
      <translation>遍布全球的地点最多只能再加三列。</translation>
    </message>
    <message>
      <source>Places that look denser than their surroundings: {count:,}. A spot is fitted to each that no earlier spot explains.</source>
      <translation>看起来比周围更密集的位置：{count:,} 个。凡先前的热点无法解释的，都各拟合一个热点。</translation>
    </message>
    <message>
      <source>Place…</source>
      <translation>放置…</translation>
    </message>
    <message>
      <source>Placing the points</source>
      <translation>正在放置各点</translation>
    </message>
    <message>
      <source>Play or pause</source>
      <translation>播放或暂停</translation>
    </message>
    <message>
      <source>Plot</source>
      <translation>绘图区</translation>
    </message>
    <message>
      <source>Point</source>
      <translation>句点</translation>
    </message>
    <message>
      <source>Point at a purple number to see where it comes from.</source>
      <translation>指向紫色的数字，可看到它的来源。</translation>
    </message>
    <message>
      <source>Point for 1,234.5 and comma for 1.234,5.</source>
      <translation>句点表示 1,234.5，逗号表示 1.234,5。</translation>
    </message>
    <message>
      <source>Point p joins {cluster}. The spacing jumps by ×{outer} from q to p, and by ×{inner} from r to q. The one over the other, {ratio}, is within the tolerance {epsilon}.</source>
      <translation>点 p 加入{cluster}。间距从 q 到 p 跃变 ×{outer}，从 r 到 q 跃变 ×{inner}。两者之比 {ratio} 在容差 {epsilon} 之内。</translation>
    </message>
    <message>
      <source>Point p lies too far out. The spacing jumps by ×{outer} from q to p, but by ×{inner} from r to q. The one over the other, {ratio}, is above the tolerance {epsilon}.</source>
      <translation>点 p 离得太远。间距从 q 到 p 跃变 ×{outer}，从 r 到 q 却是 ×{inner}。两者之比 {ratio} 超过容差 {epsilon}。</translation>
    </message>
    <message>
      <source>Point size</source>
      <translation>点的大小</translation>
    </message>
    <message>
      <source>Point that fails</source>
      <translation>未通过的点</translation>
    </message>
    <message>
      <source>Point that joins</source>
      <translation>加入的点</translation>
    </message>
    <message>
      <source>Point under test</source>
      <translation>正在检验的点</translation>
    </message>
    <message>
      <source>Points</source>
      <translation>点</translation>
    </message>
    <message>
      <source>Points are counted in cells, and the counts give a ladder of density thresholds. Touching cells above the chosen threshold form a cluster. Several thresholds cut the cells into bands, which separates a dense cluster from a sparse one around it. It is the fastest method.</source>
      <translation>按单元统计点数，由此得到一个密度阈值的阶梯。高于所选阈值的相邻单元构成一个簇。多个阈值把单元分成若干密度带，从而把稠密簇与包围它的稀疏簇分开。这是最快的方法。</translation>
    </message>
    <message>
      <source>Points in a cell</source>
      <translation>单元内的点数</translation>
    </message>
    <message>
      <source>Points in clusters. Neighbouring clusters have different colours.</source>
      <translation>簇内的点。相邻的簇颜色不同。</translation>
    </message>
    <message>
      <source>Points need at least one row and 2 to {most:,} columns; these have the shape {shape}.</source>
      <translation>点至少需要一行、2 到 {most:,} 列；当前形状为 {shape}。</translation>
    </message>
    <message>
      <source>Points per cell to cut at, in place of rungs. Higher values keep denser cells.</source>
      <translation>用于切分的每单元点数，可代替级别。值越大，保留的单元越稠密。</translation>
    </message>
    <message>
      <source>Points that a background explains better are noise.</source>
      <translation>用背景解释更好的点是噪声。</translation>
    </message>
    <message>
      <source>Points that a background explains better than any group does are noise: {points:,}.</source>
      <translation>背景比任何组更能解释的点为噪声：{points:,} 个。</translation>
    </message>
    <message>
      <source>Points that a later step decides.</source>
      <translation>由后续步骤决定的点。</translation>
    </message>
    <message>
      <source>Points that belong to no cluster.</source>
      <translation>不属于任何簇的点。</translation>
    </message>
    <message>
      <source>Points that the two sides put in different clusters.</source>
      <translation>两边归入不同簇的点。</translation>
    </message>
    <message>
      <source>Points this close in time, such as 2 d, count as near.</source>
      <translation>时间相隔在此范围内（如 2 d）的点算作相近。</translation>
    </message>
    <message>
      <source>Points this close, such as 30 m, are neighbours. Higher values join more points.</source>
      <translation>相距在此范围内（如 30 m）的点互为邻点。值越大，连在一起的点越多。</translation>
    </message>
    <message>
      <source>Points too isolated to lie in any shape or on its boundary.</source>
      <translation>过于孤立、不在任何形状内部或边界上的点。</translation>
    </message>
    <message>
      <source>Points were assigned to the clusters of the project {name}.</source>
      <translation>各点被归入项目 {name} 的簇。</translation>
    </message>
    <message>
      <source>Points were weighted by {name}.</source>
      <translation>各点按 {name} 加权。</translation>
    </message>
    <message>
      <source>Points with no core point within eps are noise: {count:,}.</source>
      <translation>eps 内没有核心点的点是噪声：{count:,} 个。</translation>
    </message>
    <message>
      <source>Points within {reach}: {count}. A core point needs {least:,}.</source>
      <translation>{reach} 内的点：{count} 个。核心点需要 {least:,} 个。</translation>
    </message>
    <message>
      <source>Points, lines and text are vectors.</source>
      <translation>点、线条和文字均为矢量。</translation>
    </message>
    <message>
      <source>Points, or their weight, per unit of area or volume.</source>
      <translation>单位面积或体积内的点数或权重。</translation>
    </message>
    <message>
      <source>Pooled clusters</source>
      <translation>汇总的簇</translation>
    </message>
    <message>
      <source>Pooled table</source>
      <translation>汇总表</translation>
    </message>
    <message>
      <source>Preview</source>
      <translation>预览</translation>
    </message>
    <message>
      <source>Previous cluster or stage</source>
      <translation>上一个簇或阶段</translation>
    </message>
    <message>
      <source>Principal components</source>
      <translation>主成分</translation>
    </message>
    <message>
      <source>Problem</source>
      <translation>问题</translation>
    </message>
    <message>
      <source>Progress</source>
      <translation>进度</translation>
    </message>
    <message>
      <source>Project</source>
      <translation>项目</translation>
    </message>
    <message>
      <source>Projects</source>
      <translation>项目</translation>
    </message>
    <message>
      <source>Queue</source>
      <translation>队列</translation>
    </message>
    <message>
      <source>Radius</source>
      <translation>半径</translation>
    </message>
    <message>
      <source>Ratio</source>
      <translation>比值</translation>
    </message>
    <message>
      <source>Re&amp;ference system…</source>
      <translation>坐标参考系(&amp;F)…</translation>
    </message>
    <message>
      <source>Re&amp;load the file</source>
      <translation>重新载入文件(&amp;L)</translation>
    </message>
    <message>
      <source>Reach</source>
      <translation>邻域范围</translation>
    </message>
    <message>
      <source>Reading categories</source>
      <translation>正在读取类别</translation>
    </message>
    <message>
      <source>Reading numbers</source>
      <translation>正在读取数值</translation>
    </message>
    <message>
      <source>Reading the file</source>
      <translation>正在读取文件</translation>
    </message>
    <message>
      <source>Reading the workbook</source>
      <translation>正在读取工作簿</translation>
    </message>
    <message>
      <source>Reading {name}</source>
      <translation>读取 {name}</translation>
    </message>
    <message>
      <source>Rectangle</source>
      <translation>矩形</translation>
    </message>
    <message>
      <source>Rectangle on {x}, {y}</source>
      <translation>{x}、{y} 上的矩形</translation>
    </message>
    <message>
      <source>Reference system</source>
      <translation>坐标参考系</translation>
    </message>
    <message>
      <source>Refining the boundary</source>
      <translation>正在细化边界</translation>
    </message>
    <message>
      <source>Refused cells</source>
      <translation>被拒的单元</translation>
    </message>
    <message>
      <source>Refused cells may hold the cluster's rim, so C tests their points p. Only C's own points, ringed in blue, count: q is the nearest of them to p, and r the nearest to q.</source>
      <translation>被拒绝的单元可能含有簇的边缘，所以 C 检验其中的点 p。只计 C 自己的点（带蓝圈）：q 是其中离 p 最近的，r 是离 q 最近的。</translation>
    </message>
    <message>
      <source>Region of a map</source>
      <translation>映射图上的区域</translation>
    </message>
    <message>
      <source>Reload the file</source>
      <translation>重新载入文件</translation>
    </message>
    <message>
      <source>Remove</source>
      <translation>移除</translation>
    </message>
    <message>
      <source>Remove a region</source>
      <translation>移除区域</translation>
    </message>
    <message>
      <source>Remove this column</source>
      <translation>移除此列</translation>
    </message>
    <message>
      <source>Remove {condition}</source>
      <translation>移除 {condition}</translation>
    </message>
    <message>
      <source>Repeat</source>
      <translation>重复</translation>
    </message>
    <message>
      <source>Replace</source>
      <translation>替换</translation>
    </message>
    <message>
      <source>Replace it</source>
      <translation>替换</translation>
    </message>
    <message>
      <source>Replace it?</source>
      <translation>要替换它吗？</translation>
    </message>
    <message>
      <source>Replace it? Its fonts, borders and number formats are not kept.</source>
      <translation>要替换它吗？其字体、边框和数字格式不会保留。</translation>
    </message>
    <message>
      <source>Replace the original</source>
      <translation>替换原文件</translation>
    </message>
    <message>
      <source>Replacing it loses the changes that were made there.</source>
      <translation>替换后，在那里所做的修改将会丢失。</translation>
    </message>
    <message>
      <source>Replacing {name} would lose {things}. Choose another name.</source>
      <translation>替换 {name} 会丢失{things}。请换一个文件名。</translation>
    </message>
    <message>
      <source>Reset</source>
      <translation>重置</translation>
    </message>
    <message>
      <source>Resolution</source>
      <translation>分辨率</translation>
    </message>
    <message>
      <source>Restart</source>
      <translation>重新开始</translation>
    </message>
    <message>
      <source>Result</source>
      <translation>结果</translation>
    </message>
    <message>
      <source>Reverse</source>
      <translation>反向</translation>
    </message>
    <message>
      <source>Reverse the axis across</source>
      <translation>反转横轴</translation>
    </message>
    <message>
      <source>Reverse the axis up</source>
      <translation>反转纵轴</translation>
    </message>
    <message>
      <source>Reverse the third axis</source>
      <translation>反转第三轴</translation>
    </message>
    <message>
      <source>Right</source>
      <translation>右侧</translation>
    </message>
    <message>
      <source>Rims</source>
      <translation>薄边</translation>
    </message>
    <message>
      <source>Rims and specks</source>
      <translation>薄边与碎块</translation>
    </message>
    <message>
      <source>Rims and specks join the cluster beside them. Their cells: {count:,}.</source>
      <translation>薄边和碎块加入旁边的簇，共 {count:,} 个单元。</translation>
    </message>
    <message>
      <source>Robust</source>
      <translation>稳健</translation>
    </message>
    <message>
      <source>Robust boundaries see a step in density.</source>
      <translation>稳健边界能发现密度的跃变。</translation>
    </message>
    <message>
      <source>Rows</source>
      <translation>数据行</translation>
    </message>
    <message>
      <source>Rows in the notice</source>
      <translation>提示中的行</translation>
    </message>
    <message>
      <source>Rows of all the values, with labels…</source>
      <translation>所有值的行及标签…</translation>
    </message>
    <message>
      <source>Rows of the c&amp;hosen cluster…</source>
      <translation>所选簇的行(&amp;H)…</translation>
    </message>
    <message>
      <source>Rows that lack a few values: {count:,}. To cluster them, each gap was taken as its column's median.</source>
      <translation>缺少少量值的行：{count:,}。为了聚类，每个空缺都按其所在列的中位数处理。</translation>
    </message>
    <message>
      <source>Rows were kept inside a region that spans {x0:.6g} to {x1:.6g} in {x}, and {y0:.6g} to {y1:.6g} in {y}.</source>
      <translation>仅保留一个区域内的行，该区域的 {x} 从 {x0:.6g} 到 {x1:.6g}，{y} 从 {y0:.6g} 到 {y1:.6g}。</translation>
    </message>
    <message>
      <source>Rows were kept inside a region that was drawn on a map of the columns.</source>
      <translation>仅保留在各列的映射图上所画区域内的行。</translation>
    </message>
    <message>
      <source>Rows were kept inside a region that was drawn on a view of {columns}.</source>
      <translation>保留了在 {columns} 的视图上所绘区域内的行。</translation>
    </message>
    <message>
      <source>Rows were kept where {conditions}.</source>
      <translation>仅保留满足 {conditions} 的行。</translation>
    </message>
    <message>
      <source>Rows with a missing value or a placeholder were left out ({count:,}).</source>
      <translation>含缺失值或占位值的行已排除（{count:,} 行）。</translation>
    </message>
    <message>
      <source>Rows with too few cells: {count:,}, the first on line {line:,}. Their last cells were taken to be empty.</source>
      <translation>有 {count:,} 行的单元格不足，首次出现在第 {line:,} 行。其末尾的单元格按空值处理。</translation>
    </message>
    <message>
      <source>Run again</source>
      <translation>重新运行</translation>
    </message>
    <message>
      <source>Run {method} inside cluster {which}</source>
      <translation>在簇 {which} 内运行 {method}</translation>
    </message>
    <message>
      <source>Run {method} inside every cluster</source>
      <translation>在每个簇内运行 {method}</translation>
    </message>
    <message>
      <source>Running this method</source>
      <translation>运行此方法</translation>
    </message>
    <message>
      <source>S is the spacing around a point. It may widen towards the rim, but not abruptly: the jump S(p) / S(q) may be at most ε = 2 times the jump before it, S(q) / S(r).</source>
      <translation>S 是一个点周围的间距。它可以朝边缘变宽，但不能突变：跃变 S(p) / S(q) 至多是前一个跃变 S(q) / S(r) 的 ε = 2 倍。</translation>
    </message>
    <message>
      <source>Same settings for all parts</source>
      <translation>所有部分使用相同设置</translation>
    </message>
    <message>
      <source>Save</source>
      <translation>保存</translation>
    </message>
    <message>
      <source>Save project &amp;as…</source>
      <translation>项目另存为(&amp;A)…</translation>
    </message>
    <message>
      <source>Save the data, for the copy to read</source>
      <translation>保存数据，供复制的内容读取</translation>
    </message>
    <message>
      <source>Save the project</source>
      <translation>保存项目</translation>
    </message>
    <message>
      <source>Save under another name…</source>
      <translation>另存为其他名称…</translation>
    </message>
    <message>
      <source>Save your work on {name} as a project?</source>
      <translation>要把对 {name} 所做的工作保存为项目吗？</translation>
    </message>
    <message>
      <source>Saved clusters</source>
      <translation>已保存的簇</translation>
    </message>
    <message>
      <source>Saved labels have no map. Press F5 to run the method again.</source>
      <translation>保存的标签没有参数图。按 F5 重新运行该方法。</translation>
    </message>
    <message>
      <source>Saved {name}</source>
      <translation>已保存 {name}</translation>
    </message>
    <message>
      <source>Saving the data</source>
      <translation>正在保存数据</translation>
    </message>
    <message>
      <source>Saving the project</source>
      <translation>正在保存项目</translation>
    </message>
    <message>
      <source>Saving the rows</source>
      <translation>正在保存各行</translation>
    </message>
    <message>
      <source>Scale bar</source>
      <translation>比例尺</translation>
    </message>
    <message>
      <source>Scale columns independently</source>
      <translation>各列独立缩放</translation>
    </message>
    <message>
      <source>Search</source>
      <translation>搜索</translation>
    </message>
    <message>
      <source>Search radius</source>
      <translation>邻域半径</translation>
    </message>
    <message>
      <source>See or change how the file is read</source>
      <translation>查看或更改文件的读取方式</translation>
    </message>
    <message>
      <source>Seed</source>
      <translation>种子</translation>
    </message>
    <message>
      <source>Select what is in &amp;view</source>
      <translation>选择视图内的点(&amp;V)</translation>
    </message>
    <message>
      <source>Selected</source>
      <translation>已选</translation>
    </message>
    <message>
      <source>Selecting points</source>
      <translation>正在选择点</translation>
    </message>
    <message>
      <source>Selecting…</source>
      <translation>正在选择…</translation>
    </message>
    <message>
      <source>Selection</source>
      <translation>选择</translation>
    </message>
    <message>
      <source>Semicolon</source>
      <translation>分号</translation>
    </message>
    <message>
      <source>Separation</source>
      <translation>区分度</translation>
    </message>
    <message>
      <source>Separator</source>
      <translation>分隔符</translation>
    </message>
    <message>
      <source>Series</source>
      <translation>系列</translation>
    </message>
    <message>
      <source>Settings</source>
      <translation>设置</translation>
    </message>
    <message>
      <source>Settings map</source>
      <translation>参数图</translation>
    </message>
    <message>
      <source>Settings that are left open are chosen for each part.</source>
      <translation>未指定的设置按各部分分别选择。</translation>
    </message>
    <message>
      <source>Shade by</source>
      <translation>深浅依据</translation>
    </message>
    <message>
      <source>Shapes in noise</source>
      <translation>噪声中的形状</translation>
    </message>
    <message>
      <source>Share</source>
      <translation>占比</translation>
    </message>
    <message>
      <source>Sheet</source>
      <translation>工作表</translation>
    </message>
    <message>
      <source>Sheet {sheet}</source>
      <translation>工作表 {sheet}</translation>
    </message>
    <message>
      <source>Show</source>
      <translation>显示</translation>
    </message>
    <message>
      <source>Show GridLens where it is now.</source>
      <translation>请告诉 GridLens 它现在的位置。</translation>
    </message>
    <message>
      <source>Show and export only the strongest members of each cluster.</source>
      <translation>只显示并导出每个簇中最强的成员。</translation>
    </message>
    <message>
      <source>Show me the numbers first</source>
      <translation>先看数字</translation>
    </message>
    <message>
      <source>Show the clusters on other columns, or reverse an axis.</source>
      <translation>在其他列上显示簇，或反转坐标轴。</translation>
    </message>
    <message>
      <source>Show the selection</source>
      <translation>显示所选内容</translation>
    </message>
    <message>
      <source>Sides</source>
      <translation>各侧</translation>
    </message>
    <message>
      <source>Significance</source>
      <translation>显著性</translation>
    </message>
    <message>
      <source>Size</source>
      <translation>点数</translation>
    </message>
    <message>
      <source>Small groups</source>
      <translation>小组</translation>
    </message>
    <message>
      <source>Smallest cluster</source>
      <translation>最小簇</translation>
    </message>
    <message>
      <source>Smoothing the density</source>
      <translation>正在平滑密度</translation>
    </message>
    <message>
      <source>So it is a border point, and joins its nearest core point, {distance} away.</source>
      <translation>所以它是边界点，归入相距 {distance} 的最近核心点。</translation>
    </message>
    <message>
      <source>So it is a core point.</source>
      <translation>所以它是核心点。</translation>
    </message>
    <message>
      <source>Some outlines lie outside the map of this reference system.</source>
      <translation>有些轮廓超出了此坐标参考系的范围。</translation>
    </message>
    <message>
      <source>Some parts have edits. Save the project, and run that instead.</source>
      <translation>某些部分有编辑。请保存项目，改为运行该项目。</translation>
    </message>
    <message>
      <source>Some rows with saved labels cannot be read now. Run it again.</source>
      <translation>部分已保存标签的行现在无法读取。请重新运行。</translation>
    </message>
    <message>
      <source>Something went wrong inside GridLens. Your work is still open, and can be saved.</source>
      <translation>GridLens 内部出错。您的工作仍处于打开状态，可以保存。</translation>
    </message>
    <message>
      <source>Sorting the points</source>
      <translation>正在整理各点</translation>
    </message>
    <message>
      <source>Sorting the points into cells</source>
      <translation>正在把点分入单元</translation>
    </message>
    <message>
      <source>Space</source>
      <translation>空格</translation>
    </message>
    <message>
      <source>Spaces</source>
      <translation>空格</translation>
    </message>
    <message>
      <source>Sparse cells beside a cluster may be its rim. The arrow joins two centroids, the means of the cells' points, and is too long. Your turn: will the cell marked “?” join?</source>
      <translation>簇旁边的稀疏单元可能是它的边缘。箭头连接两个质心（单元内各点的平均位置），这一条太长了。轮到你了：标有“?”的单元会加入吗？</translation>
    </message>
    <message>
      <source>Sparse matrices are not supported. Pass X.toarray().</source>
      <translation>不支持稀疏矩阵。请传入 X.toarray()。</translation>
    </message>
    <message>
      <source>Speed</source>
      <translation>速度</translation>
    </message>
    <message>
      <source>Split by</source>
      <translation>拆分依据</translation>
    </message>
    <message>
      <source>Split cluster {which}</source>
      <translation>拆分簇 {which}</translation>
    </message>
    <message>
      <source>Split into a series</source>
      <translation>拆分为系列</translation>
    </message>
    <message>
      <source>Split off from {name}</source>
      <translation>从{name}中拆出</translation>
    </message>
    <message>
      <source>Spot</source>
      <translation>热点范围</translation>
    </message>
    <message>
      <source>Spots</source>
      <translation>热点</translation>
    </message>
    <message>
      <source>Spray</source>
      <translation>喷枪</translation>
    </message>
    <message>
      <source>Spread</source>
      <translation>离散度</translation>
    </message>
    <message>
      <source>Spread {name}</source>
      <translation>离散度 {name}</translation>
    </message>
    <message>
      <source>Stability</source>
      <translation>稳定性</translation>
    </message>
    <message>
      <source>Start</source>
      <translation>开始</translation>
    </message>
    <message>
      <source>Start a cluster at a core point that has none.</source>
      <translation>从尚未归簇的核心点开始一个簇。</translation>
    </message>
    <message>
      <source>Step</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>Step back</source>
      <translation>后退一步</translation>
    </message>
    <message>
      <source>Step forward</source>
      <translation>前进一步</translation>
    </message>
    <message>
      <source>Step through from the start</source>
      <translation>从头逐步查看</translation>
    </message>
    <message>
      <source>Steps</source>
      <translation>步骤</translation>
    </message>
    <message>
      <source>Stop comparing</source>
      <translation>停止比较</translation>
    </message>
    <message>
      <source>Strength</source>
      <translation>强度</translation>
    </message>
    <message>
      <source>Strength {value:.2f}</source>
      <translation>强度 {value:.2f}</translation>
    </message>
    <message>
      <source>Swap sides</source>
      <translation>交换两侧</translation>
    </message>
    <message>
      <source>T0 = 1. The next rung is the mean count of the cells at or above this one. Stop if they are fewer than two, or all exactly on it.</source>
      <translation>T0 = 1。下一级是达到本级的单元的平均点数。若这些单元不足两个，或都恰好等于本级，则停止。</translation>
    </message>
    <message>
      <source>Tab</source>
      <translation>制表符</translation>
    </message>
    <message>
      <source>Table of &amp;differences…</source>
      <translation>差异表(&amp;D)…</translation>
    </message>
    <message>
      <source>Tables</source>
      <translation>表格</translation>
    </message>
    <message>
      <source>Tables and projects</source>
      <translation>表格和项目</translation>
    </message>
    <message>
      <source>Take each step with the › button, or press Next for the next stop of the tour.</source>
      <translation>用 › 按钮逐步前进，或按“下一站”前往导览的下一站。</translation>
    </message>
    <message>
      <source>Take in every core point within eps of one of its own.</source>
      <translation>纳入与簇内核心点相距不超过 eps 的所有核心点。</translation>
    </message>
    <message>
      <source>Take the tour</source>
      <translation>开始导览</translation>
    </message>
    <message>
      <source>Take them back</source>
      <translation>恢复这些行</translation>
    </message>
    <message>
      <source>Take values such as a far, repeated -9999 or (0, 0) as positions.</source>
      <translation>把远离其余数据且重复出现的 -9999 或 (0, 0) 等值当作位置。</translation>
    </message>
    <message>
      <source>Test</source>
      <translation>检验</translation>
    </message>
    <message>
      <source>Tested, and not fine.</source>
      <translation>已检验，不是细边界点。</translation>
    </message>
    <message>
      <source>Testing stability</source>
      <translation>正在检验稳定性</translation>
    </message>
    <message>
      <source>Testing the sides of cells</source>
      <translation>正在检验单元的各侧</translation>
    </message>
    <message>
      <source>Text</source>
      <translation>文本</translation>
    </message>
    <message>
      <source>Text size</source>
      <translation>字号</translation>
    </message>
    <message>
      <source>That grid would have {size:.1e} cells, and the limit is {limit:.1e}. Use fewer cells per axis.</source>
      <translation>该网格将有 {size:.1e} 个单元，而上限为 {limit:.1e}。请减少每轴单元数。</translation>
    </message>
    <message>
      <source>That is a steep drop (contrast {contrast}, above {h:g}), and too large to be chance (significance {score}, above {z:g}).</source>
      <translation>这是陡降（对比度 {contrast}，高于 {h:g}），且大到不可能出于偶然（显著性 {score}，高于 {z:g}）。</translation>
    </message>
    <message>
      <source>That is beyond chance.</source>
      <translation>这超出了偶然的范围。</translation>
    </message>
    <message>
      <source>That is too gentle for an edge (contrast {contrast}, not above {h:g}).</source>
      <translation>下降太平缓，算不上边缘（对比度 {contrast}，未高于 {h:g}）。</translation>
    </message>
    <message>
      <source>That was the queue's last test. A member that refused a neighbour is a border cell, and one that refused none is a core cell. So far, all four are border cells.</source>
      <translation>这是队列的最后一次检验。拒绝过相邻单元的成员是边界单元，没有拒绝过的是核心单元。目前四个都是边界单元。</translation>
    </message>
    <message>
      <source>The Chinese interface is model-translated.</source>
      <translation>中文界面由模型翻译。</translation>
    </message>
    <message>
      <source>The analysis used GridLens {version}.</source>
      <translation>分析使用 GridLens {version} 完成。</translation>
    </message>
    <message>
      <source>The area inside the outline.</source>
      <translation>轮廓内的面积。</translation>
    </message>
    <message>
      <source>The arrow runs from the judge C to its neighbour E. E needs more than half of C's count, as DDT is 0.5. Your turn: will the cell marked “?” join?</source>
      <translation>箭头从判定者 C 指向邻居 E。DDT 为 0.5，所以 E 的点数须超过 C 的一半。轮到你了：标有“?”的单元会加入吗？</translation>
    </message>
    <message>
      <source>The axes must be two different columns.</source>
      <translation>坐标轴必须是两个不同的列。</translation>
    </message>
    <message>
      <source>The axes whose values fall.</source>
      <translation>数值递减的坐标轴。</translation>
    </message>
    <message>
      <source>The background comes in clumps, so its counts vary {times} times as much as those of random points, and a spot must stand out more.</source>
      <translation>背景成团出现，其计数的方差是随机点的 {times} 倍，因此热点必须更加突出。</translation>
    </message>
    <message>
      <source>The background explains it better than any spot does.</source>
      <translation>背景比任何热点更能解释它。</translation>
    </message>
    <message>
      <source>The background is measured inside this.</source>
      <translation>背景在此范围内测量。</translation>
    </message>
    <message>
      <source>The background.</source>
      <translation>背景。</translation>
    </message>
    <message>
      <source>The blue lines pass through the centroid, the mean of the cell's points. A point between one and an open side is fine, and turns green. Grey ones await their test.</source>
      <translation>蓝线穿过质心，即单元内各点的均值。位于某条蓝线与开放侧之间的点是细边界点，变为绿色。灰色的点尚待检验。</translation>
    </message>
    <message>
      <source>The cell beside it that settled the chosen point's cluster.</source>
      <translation>决定所选点所属簇的相邻单元。</translation>
    </message>
    <message>
      <source>The cell has a mass of {mass}, and its cross of neighbours {total}.</source>
      <translation>该单元的质量为 {mass}，其十字邻域的质量为 {total}。</translation>
    </message>
    <message>
      <source>The cell that the caption describes.</source>
      <translation>说明文字所描述的单元。</translation>
    </message>
    <message>
      <source>The cells of the grid that hold a point.</source>
      <translation>网格中含有点的单元。</translation>
    </message>
    <message>
      <source>The cells through which the cluster reached the chosen point.</source>
      <translation>簇到达所选点所经过的单元。</translation>
    </message>
    <message>
      <source>The cells whose points are counted for the test.</source>
      <translation>检验时计入点数的单元。</translation>
    </message>
    <message>
      <source>The cells, with the count of each where it fits.</source>
      <translation>各单元；放得下时标出其点数。</translation>
    </message>
    <message>
      <source>The chance that random points would show as strong a spot anywhere.</source>
      <translation>随机点在任意位置出现同样强的热点的概率。</translation>
    </message>
    <message>
      <source>The chosen cluster</source>
      <translation>所选的簇</translation>
    </message>
    <message>
      <source>The cluster grew from the seed {seed}, of density {density}. Cells in the chain from there: {count:,}.</source>
      <translation>该簇从密度为 {density} 的种子 {seed} 长出。从种子到此处的链含 {count:,} 个单元。</translation>
    </message>
    <message>
      <source>The cluster inside which this one was found, or -1.</source>
      <translation>此簇是在哪个簇内找到的；没有则为 -1。</translation>
    </message>
    <message>
      <source>The cluster's name</source>
      <translation>簇的名称</translation>
    </message>
    <message>
      <source>The cluster's number</source>
      <translation>簇的编号</translation>
    </message>
    <message>
      <source>The cluster's part of all points, noise included.</source>
      <translation>该簇在全部点（含噪声）中所占的比例。</translation>
    </message>
    <message>
      <source>The cluster's points in C, and those that C has just taken. No others count in the test.</source>
      <translation>簇在 C 中的点，以及 C 刚刚接纳的点。其他点不参与检验。</translation>
    </message>
    <message>
      <source>The clusters of {project}. A point outside them all is noise.</source>
      <translation>{project} 的簇。位于所有簇之外的点是噪声。</translation>
    </message>
    <message>
      <source>The clusters were then edited by hand ({edits}).</source>
      <translation>随后对簇作了手动编辑（{edits}）。</translation>
    </message>
    <message>
      <source>The coarse boundary held {coarse:,} points, and the fine boundary {fine:,} of those.</source>
      <translation>粗边界含 {coarse:,} 个点，其中 {fine:,} 个属于细边界。</translation>
    </message>
    <message>
      <source>The columns were swapped, because longitude comes first.</source>
      <translation>经度应排在前面，因此已交换各列。</translation>
    </message>
    <message>
      <source>The coordinates look projected, and their reference system is unknown. Name it, as in --crs EPSG:25833, or give --crs none if they are on no map.</source>
      <translation>坐标看起来是投影坐标，但其参考系未知。请指定参考系，如 --crs EPSG:25833；若不是地图坐标，请用 --crs none。</translation>
    </message>
    <message>
      <source>The data has structure at this level. Clusters: {count:,}</source>
      <translation>数据在此层级上有结构。簇数：{count:,}</translation>
    </message>
    <message>
      <source>The densest free cell, from which the cluster grows.</source>
      <translation>密度最大的空闲单元，簇由此长出。</translation>
    </message>
    <message>
      <source>The file is not text. Save it as CSV, xlsx or Parquet.</source>
      <translation>该文件不是文本。请另存为 CSV、xlsx 或 Parquet。</translation>
    </message>
    <message>
      <source>The file's spillover matrix does not fit its channels, and was not applied.</source>
      <translation>文件的溢出矩阵与其通道不符，未予应用。</translation>
    </message>
    <message>
      <source>The first two columns are degrees, and distance is measured over the globe.</source>
      <translation>前两列是度数，距离沿球面度量。</translation>
    </message>
    <message>
      <source>The first {count:,} rows are listed.</source>
      <translation>列出了前 {count:,} 行。</translation>
    </message>
    <message>
      <source>The first {count} principal components were kept.</source>
      <translation>保留前 {count} 个主成分。</translation>
    </message>
    <message>
      <source>The folder {name} holds no tables.</source>
      <translation>文件夹 {name} 中没有表格。</translation>
    </message>
    <message>
      <source>The free cell with the highest count, den, starts a cluster.</source>
      <translation>点数（den）最多的未归类单元开始一个簇。</translation>
    </message>
    <message>
      <source>The fullest cell is the seed. It will now look at each free cell that touches it, from the left column to the right and from the bottom up.</source>
      <translation>最满的单元是种子。接下来它从左列到右列、从下到上，查看每个与它相接的未归类单元。</translation>
    </message>
    <message>
      <source>The gap between them is {gap:,.3g} times the spacing of the points.</source>
      <translation>两者之间的空隙是点间距的 {gap:,.3g} 倍。</translation>
    </message>
    <message>
      <source>The geometry is not of points, so only the other columns are used.</source>
      <translation>几何类型不是点，因此只使用其他列。</translation>
    </message>
    <message>
      <source>The globe can be cut into at most {n:,} rings.</source>
      <translation>球面最多可分为 {n:,} 个环。</translation>
    </message>
    <message>
      <source>The grid is {shape}. Its {occupied:,} occupied cells hold {points:,} points, with a density of up to {most}.</source>
      <translation>网格为 {shape}。{occupied:,} 个非空单元共含 {points:,} 个点，密度最高为 {most}。</translation>
    </message>
    <message>
      <source>The groups are too small, for the distance between them, to find their boundaries on one grid. Take one group at a time.</source>
      <translation>相对于彼此的距离，各组太小，无法在同一网格上找出其边界。请每次处理一组。</translation>
    </message>
    <message>
      <source>The header promises {count:,} points, but the file ends before that.</source>
      <translation>文件头声明有 {count:,} 个点，但文件提前结束了。</translation>
    </message>
    <message>
      <source>The ladder starts at T0 = 1, which every occupied cell reaches. Their mean is the next rung, T1. Your turn: take only the cells that reach T1. What is T2?</source>
      <translation>阶梯从 T0 = 1 开始，每个非空单元都能达到。它们的平均值就是下一级 T1。轮到你了：只取达到 T1 的单元，T2 是多少？</translation>
    </message>
    <message>
      <source>The language changes when GridLens is next opened</source>
      <translation>语言将在下次打开 GridLens 时更改</translation>
    </message>
    <message>
      <source>The layer needs its reference system to land in the right place.</source>
      <translation>图层需要坐标参考系才能落在正确的位置。</translation>
    </message>
    <message>
      <source>The level of detail decides otherwise.</source>
      <translation>所选的细节程度作出了不同的决定。</translation>
    </message>
    <message>
      <source>The map is a two-dimensional neighbour embedding.</source>
      <translation>映射图为二维近邻嵌入。</translation>
    </message>
    <message>
      <source>The map shows the first two principal components.</source>
      <translation>映射图显示前两个主成分。</translation>
    </message>
    <message>
      <source>The mean over the cluster's rows that have a number.</source>
      <translation>该簇中有数值的各行的平均值。</translation>
    </message>
    <message>
      <source>The mean position.</source>
      <translation>平均位置。</translation>
    </message>
    <message>
      <source>The member C, which judges its neighbour E.</source>
      <translation>成员 C，由它判定邻居 E。</translation>
    </message>
    <message>
      <source>The middle cell is the only inner one: its highest D is 3/20.</source>
      <translation>中间的单元是唯一的内部单元：它最高的 D 是 3/20。</translation>
    </message>
    <message>
      <source>The middle value of the cluster's rows that have one.</source>
      <translation>簇中有值的行的中位数。</translation>
    </message>
    <message>
      <source>The name of the workbook's sheet that holds the table.</source>
      <translation>工作簿中存放表格的工作表名称。</translation>
    </message>
    <message>
      <source>The names given to clusters.</source>
      <translation>为簇起的名称。</translation>
    </message>
    <message>
      <source>The nearest border is with cluster {other}.</source>
      <translation>最近的边界与簇 {other} 相邻。</translation>
    </message>
    <message>
      <source>The nearest centroid of a dense neighbour, {host}, is too far: {distance} &gt; {near} cells.</source>
      <translation>稠密邻居中最近的质心（{host}）太远：{distance} &gt; {near} 格。</translation>
    </message>
    <message>
      <source>The neighbour towards {side} becomes q. Which of its sides are open?</source>
      <translation>{side} 方向的邻居成为 q。它的哪些侧是开放的？</translation>
    </message>
    <message>
      <source>The neighbours lie inside it.</source>
      <translation>邻点都在其中。</translation>
    </message>
    <message>
      <source>The next point's cell {cell} is open on {sides}.</source>
      <translation>下一个点所在的单元 {cell} 在 {sides} 侧开放。</translation>
    </message>
    <message>
      <source>The next rung is 5.33. The paper prints 5.25, a slip in its arithmetic.</source>
      <translation>下一级是 5.33。论文印的是 5.25，属于计算笔误。</translation>
    </message>
    <message>
      <source>The number of points.</source>
      <translation>点的数量。</translation>
    </message>
    <message>
      <source>The numbers of the largest clusters, as in the table.</source>
      <translation>最大的几个簇的编号，与簇表一致。</translation>
    </message>
    <message>
      <source>The one layer to draw, of a file that holds several.</source>
      <translation>文件含多个图层时，只绘制这一个。</translation>
    </message>
    <message>
      <source>The orange cells and the orange bars are the same eight cells. Each rung drops the cells below the last mean, so the ladder climbs. Your turn: what is T3?</source>
      <translation>橙色的单元和橙色的柱子是同样的八个单元。每一级都去掉低于上一个平均值的单元，所以阶梯不断升高。轮到你了：T3 是多少？</translation>
    </message>
    <message>
      <source>The other dense cells form groups that stay under {size:,} points, and so are noise.</source>
      <translation>其余稠密单元构成的组都不足 {size:,} 个点，因此是噪声。</translation>
    </message>
    <message>
      <source>The other dense places stay in the background.</source>
      <translation>其余较密的位置仍归入背景。</translation>
    </message>
    <message>
      <source>The paper's 36 points in 36 cells: ten cells hold one point, five hold two, and three hold 5, 5 and 6. The counts are the paper's; their places are ours.</source>
      <translation>论文中的 36 个点、36 个单元：十个单元有一个点，五个有两个，另三个有 5、5、6 个。点数来自论文，位置是我们安排的。</translation>
    </message>
    <message>
      <source>The paper's ladder begins 1, 2, 3.25, and so does this one.</source>
      <translation>论文的阶梯以 1、2、3.25 开始，这里也一样。</translation>
    </message>
    <message>
      <source>The pasted text</source>
      <translation>粘贴的文本</translation>
    </message>
    <message>
      <source>The point that joined now counts as C's. Some blue points are closer to the new p, but they are not C's. Your turn: with the two jumps in the Steps panel, will p join?</source>
      <translation>刚加入的点现在算作 C 的点。有些蓝点离新的 p 更近，但它们不属于 C。轮到你了：根据步骤面板中的两个跃变，p 会加入吗？</translation>
    </message>
    <message>
      <source>The point that the caption describes.</source>
      <translation>说明文字所描述的点。</translation>
    </message>
    <message>
      <source>The point that you clicked.</source>
      <translation>您单击的点。</translation>
    </message>
    <message>
      <source>The point's row</source>
      <translation>该点所在行</translation>
    </message>
    <message>
      <source>The points contain NaN or infinity.</source>
      <translation>点数据含有 NaN 或无穷大。</translation>
    </message>
    <message>
      <source>The points contain masked values. Leave those rows out.</source>
      <translation>点数据含有被掩码的值。请去掉这些行。</translation>
    </message>
    <message>
      <source>The points in each cell's cross.</source>
      <translation>每个单元的十字内的点数。</translation>
    </message>
    <message>
      <source>The points in front of the step and behind it are left out.</source>
      <translation>位于此步骤前方和后方的点不予显示。</translation>
    </message>
    <message>
      <source>The points in the spot, or their weight.</source>
      <translation>热点中的点数或其权重。</translation>
    </message>
    <message>
      <source>The points of the boundary cells make the coarse boundary, in orange. It is as thick as a cell, so BGN now thins it.</source>
      <translation>边界单元中的点构成粗边界，显示为橙色。它有一个单元那么厚，所以 BGN 接着把它变细。</translation>
    </message>
    <message>
      <source>The points that are left are noise.</source>
      <translation>剩下的点是噪声。</translation>
    </message>
    <message>
      <source>The points thin out most towards {side}. The blue box around this one holds {inside}, and the next box no more than the {expected} that strays would give.</source>
      <translation>点朝 {side} 方向变稀得最明显。此点所在的蓝框内有 {inside} 个点，相邻的框内不多于零散点应有的 {expected} 个。</translation>
    </message>
    <message>
      <source>The points thin out most towards {side}. The blue box around this one holds {inside}, and the next box {expected}.</source>
      <translation>点朝 {side} 方向变稀得最明显。此点所在的蓝框内有 {inside} 个点，相邻的框内有 {expected} 个。</translation>
    </message>
    <message>
      <source>The points within {reach} weigh {count}, and a core point needs {least:,}.</source>
      <translation>{reach} 内各点的权重为 {count}，核心点需要 {least:,}。</translation>
    </message>
    <message>
      <source>The polygon around each cluster, from which its area comes.</source>
      <translation>围绕每个簇的多边形，面积由它算出。</translation>
    </message>
    <message>
      <source>The project's data file, {path}, was moved or deleted.</source>
      <translation>项目的数据文件 {path} 已被移动或删除。</translation>
    </message>
    <message>
      <source>The reason for the pinned run's step</source>
      <translation>已固定运行的这一步的理由</translation>
    </message>
    <message>
      <source>The reason for this step</source>
      <translation>这一步的原因</translation>
    </message>
    <message>
      <source>The reasons below are from before the edits.</source>
      <translation>以下原因对应编辑之前的结果。</translation>
    </message>
    <message>
      <source>The result is out of date. Export it once the run has finished.</source>
      <translation>结果已过时。请在运行结束后再导出。</translation>
    </message>
    <message>
      <source>The robust rule works on two or three columns, so BGN found this boundary.</source>
      <translation>稳健规则只适用于两列或三列，因此此边界由 BGN 求得。</translation>
    </message>
    <message>
      <source>The root-mean-square distance from the centre.</source>
      <translation>到中心距离的均方根。</translation>
    </message>
    <message>
      <source>The rows of each value are clustered on their own.</source>
      <translation>每个值对应的行单独聚类。</translation>
    </message>
    <message>
      <source>The rows that a notice names.</source>
      <translation>提示中提到的行。</translation>
    </message>
    <message>
      <source>The rows that lay inside it, on the map as it was then.</source>
      <translation>在当时的映射图上位于该区域内的行。</translation>
    </message>
    <message>
      <source>The rungs of the ladder to cut at, from 0. Higher rungs keep denser cells.</source>
      <translation>用于切分的阶梯级别，从 0 开始。级别越高，保留的单元越稠密。</translation>
    </message>
    <message>
      <source>The same, at right angles.</source>
      <translation>与长度垂直方向上的距离。</translation>
    </message>
    <message>
      <source>The saved labels are damaged: {cause}</source>
      <translation>保存的标签已损坏：{cause}</translation>
    </message>
    <message>
      <source>The seed has seen all its neighbours, so the first cell in the queue has become C. Counts are compared with C's, not the seed's: a cluster can go down a gentle slope.</source>
      <translation>种子已看完所有邻居，于是队列中的第一个单元成为 C。点数是与 C 比较，而不是与种子比较：簇可以沿缓坡向下生长。</translation>
    </message>
    <message>
      <source>The seed reaches nothing: both its neighbours are too sparse.</source>
      <translation>种子无法生长：它的两个邻居都太稀疏。</translation>
    </message>
    <message>
      <source>The selected points. Others fade.</source>
      <translation>所选的点。其余的点变淡。</translation>
    </message>
    <message>
      <source>The selected rows.</source>
      <translation>所选的行。</translation>
    </message>
    <message>
      <source>The settings are now your own. Step through from the start to see what they change.</source>
      <translation>现在用的是你自己的设置。从头逐步查看，看看有什么变化。</translation>
    </message>
    <message>
      <source>The side of a cell, such as 30 m, in place of a number of cells. Such cells lie at the same places in every file.</source>
      <translation>网格单元的边长（如 30 m），用来代替单元数。这样的单元在每个文件中位置都相同。</translation>
    </message>
    <message>
      <source>The side of an image's pixel, such as 100 nm. Its first row and column then begin at 0, and both axes rise from there.</source>
      <translation>图像像素的边长，如 100 nm。首行和首列从 0 开始，两轴由此递增。</translation>
    </message>
    <message>
      <source>The sides of a boundary cell beyond which the points stop or thin out.</source>
      <translation>边界单元中，其外没有点或点变稀的各侧。</translation>
    </message>
    <message>
      <source>The sparser one is {times} times as dense as the valley between them.</source>
      <translation>较稀疏一方的密度是两者之间低谷的 {times} 倍。</translation>
    </message>
    <message>
      <source>The spot holds {observed} points where its surroundings explain {expected}: {ratio} times as many. Allowing for every place searched, p {p}.</source>
      <translation>该热点含 {observed} 个点，而其周围只能解释 {expected} 个：为 {ratio} 倍。计入所有搜索过的位置后，p {p}。</translation>
    </message>
    <message>
      <source>The stray's own cell is open on every side. That is no edge of anything, so it is noise.</source>
      <translation>离群点所在的单元各侧都开放。它不是任何形状的边缘，所以是噪声。</translation>
    </message>
    <message>
      <source>The subject of this step.</source>
      <translation>这一步所处理的点。</translation>
    </message>
    <message>
      <source>The sum of the points' weights.</source>
      <translation>各点权重之和。</translation>
    </message>
    <message>
      <source>The table has been closed. Open it again.</source>
      <translation>表格已关闭。请重新打开。</translation>
    </message>
    <message>
      <source>The table has {count:,} columns, and the limit is {limit:,}. Put each point in a row of its own.</source>
      <translation>表格有 {count:,} 列，而上限为 {limit:,}。请让每个点单独占一行。</translation>
    </message>
    <message>
      <source>The tested point p, when its ratio is above the tolerance.</source>
      <translation>比值超过容差时的被检验点 p。</translation>
    </message>
    <message>
      <source>The tested point p, when its ratio is within the tolerance.</source>
      <translation>比值在容差之内时的被检验点 p。</translation>
    </message>
    <message>
      <source>The text leaves no room for the plot. Make the figure larger, the text smaller, or leave the legend out.</source>
      <translation>文字占满了空间，无法作图。请加大图幅、减小字号或去掉图例。</translation>
    </message>
    <message>
      <source>The third axis must be another column than the first two.</source>
      <translation>第三轴必须是前两轴之外的列。</translation>
    </message>
    <message>
      <source>The time of its first point.</source>
      <translation>第一个点的时间。</translation>
    </message>
    <message>
      <source>The time of its last point.</source>
      <translation>最后一个点的时间。</translation>
    </message>
    <message>
      <source>The touching dense cells of this step.</source>
      <translation>本步中相接的稠密单元。</translation>
    </message>
    <message>
      <source>The turn passes to another cell.</source>
      <translation>轮到另一个单元。</translation>
    </message>
    <message>
      <source>The two stray points made groups too small to keep. That is all of GECM. Now set the density ratio to 0.8, or the border tolerance to 1.2, and step through again.</source>
      <translation>两个离群点各成一组，太小而不保留。GECM 就这些。现在把密度比设为 0.8，或把边界容差设为 1.2，再逐步看一遍。</translation>
    </message>
    <message>
      <source>The typical radius is {radius}.</source>
      <translation>典型半径为 {radius}。</translation>
    </message>
    <message>
      <source>The underlay {path} was moved or deleted.</source>
      <translation>底图 {path} 已被移动或删除。</translation>
    </message>
    <message>
      <source>The valley between them is gone once the density is smoothed.</source>
      <translation>密度平滑之后，两者之间的低谷即消失。</translation>
    </message>
    <message>
      <source>The value that most of the cluster's rows have.</source>
      <translation>簇中出现最多的值。</translation>
    </message>
    <message>
      <source>The workbook has no sheet of cells.</source>
      <translation>工作簿中没有含单元格的工作表。</translation>
    </message>
    <message>
      <source>The workbook has no sheet {sheet}. Its sheets are: {sheets}.</source>
      <translation>工作簿中没有工作表 {sheet}。现有工作表：{sheets}。</translation>
    </message>
    <message>
      <source>The {cells:,} boundary cells hold {coarse:,} points, which are the coarse boundary. Points too isolated to be part of a shape are noise: {noise:,}.</source>
      <translation>{cells:,} 个边界单元中有 {coarse:,} 个点，它们构成粗边界。过于孤立、不属于任何形状的点是噪声：{noise:,} 个。</translation>
    </message>
    <message>
      <source>The {count:,} cells that reach T{rung} = {level} are equally dense, so the mean no longer rises and the ladder ends.</source>
      <translation>达到 T{rung} = {level} 的 {count:,} 个单元密度相同，平均值不再升高，阶梯到此结束。</translation>
    </message>
    <message>
      <source>The {count:,} cells that reach T{rung} = {level} hold {total} points between them. Their mean count, {mean}, is the next rung T{next}.</source>
      <translation>达到 T{rung} = {level} 的 {count:,} 个单元共有 {total} 个点。它们的平均点数 {mean} 就是下一级 T{next}。</translation>
    </message>
    <message>
      <source>The {points:,} points lie in {cells:,} cells, which are smaller where points are denser. A cell's density comes from its nearest neighbours.</source>
      <translation>{points:,} 个点分布在 {cells:,} 个单元中，点越密单元越小。单元的密度由其最近的邻居得出。</translation>
    </message>
    <message>
      <source>Theme</source>
      <translation>主题</translation>
    </message>
    <message>
      <source>There are more groups than colours. A colour only tells neighbours apart.</source>
      <translation>组数多于颜色数。颜色仅用于区分相邻的组。</translation>
    </message>
    <message>
      <source>There are no boundaries, because no boundary method was run.</source>
      <translation>未运行边界方法，因此没有边界。</translation>
    </message>
    <message>
      <source>There are no clusters to list.</source>
      <translation>没有可列出的簇。</translation>
    </message>
    <message>
      <source>There are no clusters, because no clustering method was run.</source>
      <translation>未运行聚类方法，因此没有簇。</translation>
    </message>
    <message>
      <source>There are no steps to animate. Run a method first.</source>
      <translation>没有可制成动画的步骤。请先运行一种方法。</translation>
    </message>
    <message>
      <source>There are no steps to show.</source>
      <translation>没有可显示的步骤。</translation>
    </message>
    <message>
      <source>There are too few points to tell clusters from chance.</source>
      <translation>点太少，无法区分簇与偶然。</translation>
    </message>
    <message>
      <source>There can be at most {n:,} points.</source>
      <translation>最多只能有 {n:,} 个点。</translation>
    </message>
    <message>
      <source>There is no column {number}: they are numbered from 1 to {count}.</source>
      <translation>没有第 {number} 列：列号为 1 至 {count}。</translation>
    </message>
    <message>
      <source>There is no map, because the columns are the axes themselves.</source>
      <translation>没有映射图，因为各列本身就是坐标轴。</translation>
    </message>
    <message>
      <source>There is no point to move in “{edit}”.</source>
      <translation>“{edit}”中没有可移动的点。</translation>
    </message>
    <message>
      <source>There is no room for a working copy of the table in {folder}. Free some space, or set TMPDIR to another folder.</source>
      <translation>{folder} 中没有空间存放表格的工作副本。请释放空间，或把 TMPDIR 设为其他文件夹。</translation>
    </message>
    <message>
      <source>There is no setting called {name}.</source>
      <translation>没有名为 {name} 的设置。</translation>
    </message>
    <message>
      <source>There is no table to paste. Copy some cells first.</source>
      <translation>没有可粘贴的表格。请先复制一些单元格。</translation>
    </message>
    <message>
      <source>There is not enough memory for this.</source>
      <translation>内存不足，无法完成此操作。</translation>
    </message>
    <message>
      <source>There must be one weight for each point.</source>
      <translation>每个点都必须有一个权重。</translation>
    </message>
    <message>
      <source>These are the labels that were saved. This version of GridLens finds others, so it cannot show their steps or reasons.</source>
      <translation>这些是保存下来的标签。此版本的 GridLens 得到的结果与之不同，因此无法显示其步骤和原因。</translation>
    </message>
    <message>
      <source>These clusters come from a project, so there is no method to run again.</source>
      <translation>这些簇来自一个项目，没有可重新运行的方法。</translation>
    </message>
    <message>
      <source>These columns are drawn on a map, which has no unit. Give lengths as bare numbers.</source>
      <translation>这些列绘制在没有单位的映射图上。请用不带单位的数字给出长度。</translation>
    </message>
    <message>
      <source>These coordinates are empty in every row: {names}.</source>
      <translation>这些坐标在每一行都是空的：{names}。</translation>
    </message>
    <message>
      <source>These coordinates are not degrees.</source>
      <translation>这些坐标不是度数。</translation>
    </message>
    <message>
      <source>These dense cells touch one another, at a side or a corner, and no other dense cell of their band. They form cluster {label}.</source>
      <translation>这些稠密单元以边或角彼此相接，且不与同一密度带的其他稠密单元相接。它们构成簇 {label}。</translation>
    </message>
    <message>
      <source>These dense cells touch one another, at a side or a corner, and no other dense cell. They form cluster {label}.</source>
      <translation>这些稠密单元以边或角彼此相接，且不与其他稠密单元相接。它们构成簇 {label}。</translation>
    </message>
    <message>
      <source>These labels were saved in the project. Steps and reasons are shown only if running the method now gives the same ones.</source>
      <translation>这些标签来自项目中保存的结果。只有现在运行该方法得到相同的标签时，才会显示步骤和原因。</translation>
    </message>
    <message>
      <source>These points lack a value in one of the columns on show, so they are not drawn.</source>
      <translation>这些点在所显示的某一列中缺少数值，因此未绘制。</translation>
    </message>
    <message>
      <source>These rows, counted from 0, lie far from the rest: {rows}</source>
      <translation>以下各行（从 0 计）远离其余数据：{rows}</translation>
    </message>
    <message>
      <source>These two sides are joined already, by another way.</source>
      <translation>这两侧已经由另一条路径相连。</translation>
    </message>
    <message>
      <source>They are blobs, {apart:.1f} standard deviations apart.</source>
      <translation>两者都是团块，相距 {apart:.1f} 个标准差。</translation>
    </message>
    <message>
      <source>They are drawn under points on Earth.</source>
      <translation>点位于地球上时绘制。</translation>
    </message>
    <message>
      <source>They are not degrees</source>
      <translation>它们不是度数</translation>
    </message>
    <message>
      <source>They have enough neighbours within eps.</source>
      <translation>它们在 eps 内有足够的邻点。</translation>
    </message>
    <message>
      <source>They lie {apart:.1f} standard deviations apart, and {share:.1%} of the smaller one's links to its neighbours lead to the other.</source>
      <translation>两者相距 {apart:.1f} 个标准差，较小一组的近邻连线中有 {share:.1%} 通向另一组。</translation>
    </message>
    <message>
      <source>They show only on the first two clustered columns, with no transform.</source>
      <translation>底图仅在前两个聚类列上且无变换时显示。</translation>
    </message>
    <message>
      <source>Thin or small components of a band, which join the cluster beside them.</source>
      <translation>密度带中细薄或细小的连通分量，它们加入旁边的簇。</translation>
    </message>
    <message>
      <source>Third axis</source>
      <translation>第三轴</translation>
    </message>
    <message>
      <source>This ARFF file is sparse, which is not read. Save it as a full one.</source>
      <translation>这是稀疏格式的 ARFF 文件，无法读取。请另存为完整格式。</translation>
    </message>
    <message>
      <source>This cell has a neighbour on every side, but towards +x, D is 2/3.</source>
      <translation>这个单元每一侧都有邻居，但在 +x 方向 D 为 2/3。</translation>
    </message>
    <message>
      <source>This cell is open only on its right. Your turn: is the point marked “?” fine?</source>
      <translation>这个单元只在右侧开放。轮到你了：标有“?”的点是细边界点吗？</translation>
    </message>
    <message>
      <source>This data is in no file yet. Save it, so that it can be read again.</source>
      <translation>这些数据还不在任何文件中。请先保存，以便再次读取。</translation>
    </message>
    <message>
      <source>This gave one cluster of {count:,} points ({share:.1%}).</source>
      <translation>得到一个簇，含 {count:,} 个点（{share:.1%}）。</translation>
    </message>
    <message>
      <source>This gave {clusters:,} clusters, holding {count:,} points ({share:.1%}).</source>
      <translation>得到 {clusters:,} 个簇，共含 {count:,} 个点（{share:.1%}）。</translation>
    </message>
    <message>
      <source>This is a series, with a result for each part. Use analyse_series.</source>
      <translation>这是一个系列，每个部分各有结果。请使用 analyse_series。</translation>
    </message>
    <message>
      <source>This is too long for a command. Save the project, and give that to gridlens-batch.</source>
      <translation>内容太长，无法写成一条命令。请保存项目，并将其交给 gridlens-batch。</translation>
    </message>
    <message>
      <source>This point is fine. Its cell {cell} is open on {sides}, and the point lies level with or beyond the centroid, towards the outside.</source>
      <translation>此点是细边界点。它所在的单元 {cell} 在 {sides} 侧开放，而此点与质心齐平或更靠外。</translation>
    </message>
    <message>
      <source>This point is in cluster {label}, of size {size:,}.</source>
      <translation>该点属于簇 {label}，该簇有 {size:,} 个点。</translation>
    </message>
    <message>
      <source>This point is noise.</source>
      <translation>该点是噪声。</translation>
    </message>
    <message>
      <source>This point is noise: its group has no weight.</source>
      <translation>该点是噪声：它所在的组没有权重。</translation>
    </message>
    <message>
      <source>This point is noise: its group is too small to keep, at {size:,} &lt; {min_size:,} points.</source>
      <translation>该点是噪声：它所在的组太小，{size:,} &lt; {min_size:,} 个点。</translation>
    </message>
    <message>
      <source>This point stays coarse only. Its cell {cell} is open on {sides}, and the point lies behind the centroid, on the side of the interior.</source>
      <translation>此点仅为粗边界点。它所在的单元 {cell} 在 {sides} 侧开放，而此点在质心之后，靠内部一侧。</translation>
    </message>
    <message>
      <source>This step's calculation</source>
      <translation>本步的计算</translation>
    </message>
    <message>
      <source>This step's numbers</source>
      <translation>本步的数字</translation>
    </message>
    <message>
      <source>This view</source>
      <translation>当前视图</translation>
    </message>
    <message>
      <source>This would lose its rows.</source>
      <translation>这会丢失其中的行。</translation>
    </message>
    <message>
      <source>Those of {name}. Choose a method to find new ones.</source>
      <translation>来自 {name}。选择一种方法可重新查找。</translation>
    </message>
    <message>
      <source>Three cells are left, with 7, 8 and 9 points. The cell of 8 reaches T3 = 8 exactly, so it will count once more.</source>
      <translation>还剩三个单元，各有 7、8、9 个点。有 8 个点的单元恰好达到 T3 = 8，所以还会再算一次。</translation>
    </message>
    <message>
      <source>Threshold</source>
      <translation>阈值</translation>
    </message>
    <message>
      <source>Through the mean of the cell's points.</source>
      <translation>穿过单元内各点的平均位置。</translation>
    </message>
    <message>
      <source>Tick these</source>
      <translation>勾选这些</translation>
    </message>
    <message>
      <source>Ticked values</source>
      <translation>勾选的值</translation>
    </message>
    <message>
      <source>Ticks and axis titles</source>
      <translation>刻度和轴标题</translation>
    </message>
    <message>
      <source>Time</source>
      <translation>时间</translation>
    </message>
    <message>
      <source>Time ({name}) took part, with a window of {window}.</source>
      <translation>时间（{name}）参与聚类，时间窗为 {window}。</translation>
    </message>
    <message>
      <source>Time goes with at most 5 other columns, and not with cosine.</source>
      <translation>时间最多只能与另外 5 列一起使用，且不能与余弦距离一起使用。</translation>
    </message>
    <message>
      <source>Time window</source>
      <translation>时间窗口</translation>
    </message>
    <message>
      <source>Tiny at this scale</source>
      <translation>此比例下极小</translation>
    </message>
    <message>
      <source>Title</source>
      <translation>标题</translation>
    </message>
    <message>
      <source>Title across</source>
      <translation>横轴标题</translation>
    </message>
    <message>
      <source>Title up</source>
      <translation>纵轴标题</translation>
    </message>
    <message>
      <source>Titles and comments above the table.</source>
      <translation>表格上方的标题和注释。</translation>
    </message>
    <message>
      <source>To</source>
      <translation>到</translation>
    </message>
    <message>
      <source>To a new cluster</source>
      <translation>移到新簇</translation>
    </message>
    <message>
      <source>To another cluster…</source>
      <translation>移到其他簇…</translation>
    </message>
    <message>
      <source>To draw, show x across and y up, as plain distances.</source>
      <translation>要绘制，请以 x 为横轴、y 为纵轴，并使用普通距离。</translation>
    </message>
    <message>
      <source>To noise</source>
      <translation>移到噪声</translation>
    </message>
    <message>
      <source>To turn a figure, name its third axis.</source>
      <translation>要旋转图形，请指定第三轴。</translation>
    </message>
    <message>
      <source>To {name}</source>
      <translation>移到{name}</translation>
    </message>
    <message>
      <source>Too far</source>
      <translation>太远</translation>
    </message>
    <message>
      <source>Too few neighbours of their own, but within eps of a core point.</source>
      <translation>自身邻点不足，但位于某个核心点的 eps 之内。</translation>
    </message>
    <message>
      <source>Tools</source>
      <translation>工具</translation>
    </message>
    <message>
      <source>Total size</source>
      <translation>总点数</translation>
    </message>
    <message>
      <source>Touching cells of its band make one component. Cells in it: {count:,}.</source>
      <translation>同一密度带中相邻的单元构成一个连通分量，共有 {count:,} 个单元。</translation>
    </message>
    <message>
      <source>Tour</source>
      <translation>导览</translation>
    </message>
    <message>
      <source>Towards a neighbour with a degree of at most h.</source>
      <translation>指向边界度不超过 h 的邻居。</translation>
    </message>
    <message>
      <source>Towards no neighbour, or one with a degree above h.</source>
      <translation>该方向没有邻居，或邻居的边界度高于 h。</translation>
    </message>
    <message>
      <source>Towards {sides} it has no neighbour within reach.</source>
      <translation>它在 {sides} 方向的邻域范围内没有邻居。</translation>
    </message>
    <message>
      <source>Towards {sides} the neighbour's cross differs too much from its own.</source>
      <translation>在 {sides} 方向，邻居的十字与它的相差太大。</translation>
    </message>
    <message>
      <source>Tracing outlines</source>
      <translation>正在描绘轮廓</translation>
    </message>
    <message>
      <source>Transform</source>
      <translation>变换</translation>
    </message>
    <message>
      <source>Transform of all the columns</source>
      <translation>所有列的变换</translation>
    </message>
    <message>
      <source>Transform of {name}</source>
      <translation>{name}的变换</translation>
    </message>
    <message>
      <source>True or False</source>
      <translation>True 或 False</translation>
    </message>
    <message>
      <source>Tune the pinned method, or go through its every step.</source>
      <translation>调整已固定的方法，或逐步查看它的每一步。</translation>
    </message>
    <message>
      <source>Turn into &amp;noise</source>
      <translation>变为噪声(&amp;N)</translation>
    </message>
    <message>
      <source>Turn to another part</source>
      <translation>切换到另一部分</translation>
    </message>
    <message>
      <source>Twelve points, few enough to check with a ruler and a calculator.</source>
      <translation>十二个点，用尺子和计算器就能核对。</translation>
    </message>
    <message>
      <source>Two groups join, unless a valley, a gap or a jump in density parts them.</source>
      <translation>两组合并，除非有低谷、间隙或密度跃变将其分开。</translation>
    </message>
    <message>
      <source>Two: dense cells that touch belong together, even at a corner.</source>
      <translation>两个：相接的稠密单元属于同一个簇，角相接也算。</translation>
    </message>
    <message>
      <source>Unexpected error</source>
      <translation>意外错误</translation>
    </message>
    <message>
      <source>Unit</source>
      <translation>单位</translation>
    </message>
    <message>
      <source>Unpacking the file</source>
      <translation>正在解压文件</translation>
    </message>
    <message>
      <source>Unplaced names</source>
      <translation>未放置的名称</translation>
    </message>
    <message>
      <source>Unsteady: other clusters appear when some of the points are left out. The cluster table shows which ones come back.</source>
      <translation>不稳定：去掉部分点后会出现不同的簇。簇表显示哪些簇能够重现。</translation>
    </message>
    <message>
      <source>Untick these</source>
      <translation>取消勾选这些</translation>
    </message>
    <message>
      <source>Up</source>
      <translation>纵轴</translation>
    </message>
    <message>
      <source>Up next</source>
      <translation>下一步</translation>
    </message>
    <message>
      <source>Use these</source>
      <translation>使用这些列</translation>
    </message>
    <message>
      <source>Use this part's settings for all</source>
      <translation>将此部分的设置用于全部</translation>
    </message>
    <message>
      <source>Use this system</source>
      <translation>使用此坐标系</translation>
    </message>
    <message>
      <source>Value</source>
      <translation>值</translation>
    </message>
    <message>
      <source>Values</source>
      <translation>值</translation>
    </message>
    <message>
      <source>View</source>
      <translation>视图</translation>
    </message>
    <message>
      <source>Volume</source>
      <translation>体积</translation>
    </message>
    <message>
      <source>Way to the peak</source>
      <translation>通向峰的路径</translation>
    </message>
    <message>
      <source>Weaker members</source>
      <translation>较弱成员</translation>
    </message>
    <message>
      <source>Weight</source>
      <translation>权重</translation>
    </message>
    <message>
      <source>Weights must be finite and not negative.</source>
      <translation>权重必须是有限的非负数。</translation>
    </message>
    <message>
      <source>What is N of the cell marked “?”?</source>
      <translation>标有“?”的单元的 N 是多少？</translation>
    </message>
    <message>
      <source>What stands between two cells.</source>
      <translation>两个单元格之间的字符。</translation>
    </message>
    <message>
      <source>What the colours of the heat map show.</source>
      <translation>热图的颜色所表示的内容。</translation>
    </message>
    <message>
      <source>What the coordinates are measured in, such as EPSG:25833, or none if they are on no map. It overrules the file's own.</source>
      <translation>坐标所用的参考系，如 EPSG:25833；若不是地图坐标则为 none。它优先于文件自带的参考系。</translation>
    </message>
    <message>
      <source>What the coordinates are measured in, such as m or nm, where the file does not say.</source>
      <translation>文件未说明时坐标所用的单位，如 m 或 nm。</translation>
    </message>
    <message>
      <source>What the next step decides.</source>
      <translation>下一步将判定的对象。</translation>
    </message>
    <message>
      <source>When nothing more can join, go to 1.</source>
      <translation>再没有什么能加入时，回到 1。</translation>
    </message>
    <message>
      <source>Where an image's left, right, bottom and top edges lie on the axes.</source>
      <translation>图像左、右、下、上四边在坐标轴上的位置。</translation>
    </message>
    <message>
      <source>Where it goes. auto puts it below a narrow figure or a wide plot.</source>
      <translation>图例的位置。auto 在图幅较窄或绘图区较宽时将其置于下方。</translation>
    </message>
    <message>
      <source>Where the cluster's median lies in the column's range.</source>
      <translation>该簇的中位数在该列范围中的位置。</translation>
    </message>
    <message>
      <source>Where the view lies among all the points. Click to go elsewhere.</source>
      <translation>当前视图在全部点中的位置。点击可移到别处。</translation>
    </message>
    <message>
      <source>Where two groups were joined.</source>
      <translation>两组合并之处。</translation>
    </message>
    <message>
      <source>Whether 01/02/2024 has the day or the month first.</source>
      <translation>01/02/2024 是日在前还是月在前。</translation>
    </message>
    <message>
      <source>Whether columns that count west, south or in hours are turned into degrees.</source>
      <translation>是否把按西经、南纬或小时计的列换算为度数。</translation>
    </message>
    <message>
      <source>Which cell is the first seed?</source>
      <translation>第一个种子是哪个单元？</translation>
    </message>
    <message>
      <source>Which cells are dense, if we cut at {cuts}?</source>
      <translation>若在 {cuts} 处切分，哪些单元是稠密的？</translation>
    </message>
    <message>
      <source>Which cells reach T{rung} = {level}, and what is the next rung, if any?</source>
      <translation>哪些单元达到 T{rung} = {level}？若有下一级，它是多少？</translation>
    </message>
    <message>
      <source>Which dense cells touch? Corners count.</source>
      <translation>哪些稠密单元相接？角相接也算。</translation>
    </message>
    <message>
      <source>Which one to read, where the file holds several.</source>
      <translation>文件含有多个时，读取哪一个。</translation>
    </message>
    <message>
      <source>Which points make the coarse boundary?</source>
      <translation>哪些点构成粗边界？</translation>
    </message>
    <message>
      <source>Which sides of q are open?</source>
      <translation>q 的哪些侧是开放的？</translation>
    </message>
    <message>
      <source>Which sides of the cell marked “?” are open?</source>
      <translation>标有“?”的单元哪些侧是开放的？</translation>
    </message>
    <message>
      <source>Why, by {method}?</source>
      <translation>{method}的依据</translation>
    </message>
    <message>
      <source>Why?</source>
      <translation>为什么？</translation>
    </message>
    <message>
      <source>Width</source>
      <translation>宽度</translation>
    </message>
    <message>
      <source>Width and height must be from {low} to {high:,} pixels, not {width} × {height}.</source>
      <translation>宽度和高度须在 {low} 至 {high:,} 像素之间，而不是 {width} × {height}。</translation>
    </message>
    <message>
      <source>With more than six columns, add each row's place on the map as map_1 and map_2.</source>
      <translation>超过六列时，将每行在映射图上的位置添加为 map_1 和 map_2。</translation>
    </message>
    <message>
      <source>With so few points, that could be chance (significance {score}, not above {z:g}).</source>
      <translation>点这么少，可能只是偶然（显著性 {score}，未高于 {z:g}）。</translation>
    </message>
    <message>
      <source>With time, there can be at most 5 other columns, or 4 on the globe.</source>
      <translation>使用时间时，其他列最多 5 个，在全球范围内最多 4 个。</translation>
    </message>
    <message>
      <source>With ε = 4, even this distant point joins, at a ratio of 2.57.</source>
      <translation>ε = 4 时，连这个较远的点也会加入，比值为 2.57。</translation>
    </message>
    <message>
      <source>Within eps</source>
      <translation>eps 邻域</translation>
    </message>
    <message>
      <source>Without them, the plot has only its frame.</source>
      <translation>不显示时，绘图区只有边框。</translation>
    </message>
    <message>
      <source>Workbook</source>
      <translation>工作簿</translation>
    </message>
    <message>
      <source>Working it out…</source>
      <translation>正在计算…</translation>
    </message>
    <message>
      <source>Writing outlines</source>
      <translation>正在写入轮廓</translation>
    </message>
    <message>
      <source>Writing the figure</source>
      <translation>正在写入插图</translation>
    </message>
    <message>
      <source>Writing the file</source>
      <translation>正在写入文件</translation>
    </message>
    <message>
      <source>X has {count} features, but {estimator} is expecting {known} features as input.</source>
      <translation>X 有 {count} 个特征，但 {estimator} 需要 {known} 个。</translation>
    </message>
    <message>
      <source>X has {n} feature(s) (shape={shape}) while a minimum of 2 is required.</source>
      <translation>X 有 {n} 个特征（形状为 {shape}），但至少需要 2 个。</translation>
    </message>
    <message>
      <source>X lacks the columns {names}.</source>
      <translation>X 缺少以下列：{names}。</translation>
    </message>
    <message>
      <source>X needs a row for each point. Reshape your data.</source>
      <translation>X 的每个点须占一行。请调整数据的形状。</translation>
    </message>
    <message>
      <source>X was changed in place after fit. Fit again, or fit a copy.</source>
      <translation>拟合之后 X 被就地修改了。请重新拟合，或对副本拟合。</translation>
    </message>
    <message>
      <source>Yes: towards +x the two crosses differ so much that the side is open. A stray point cannot hide an edge.</source>
      <translation>是的：朝 +x 方向两个十字相差很大，该侧开放。一个零散的点遮不住边缘。</translation>
    </message>
    <message>
      <source>You choose the rung, under “Cut at rung”. T0 would call every stray dense, and T2 would lose the upper group, so this tour takes T1. How many clusters will there be?</source>
      <translation>级别由你在“切分级别”中选择。T0 会把每个零散的点都算作稠密，T2 会丢掉上方的一组，所以本导览取 T1。会有几个簇？</translation>
    </message>
    <message>
      <source>Your data stays on this computer: GridLens uses no network.</source>
      <translation>您的数据只留在本机：GridLens 不使用网络。</translation>
    </message>
    <message>
      <source>Your turn: this cell has a neighbour on every side, but the one on its right is two cells away and has N = 4. Is any D above h = 0.25?</source>
      <translation>轮到你了：这个单元每一侧都有邻居，但右侧的那个隔了两格，且 N = 4。有哪个 D 超过 h = 0.25 吗？</translation>
    </message>
    <message>
      <source>Zoom to</source>
      <translation>放大查看</translation>
    </message>
    <message>
      <source>a core point</source>
      <translation>核心点</translation>
    </message>
    <message>
      <source>a duration above 0, such as 90 s, 15 min, 6 h or 2 d</source>
      <translation>大于 0 的时长，如 90 s、15 min、6 h 或 2 d</translation>
    </message>
    <message>
      <source>a length above 0, such as 2.5, 30 m or 50 nm</source>
      <translation>大于 0 的长度，如 2.5、30 m 或 50 nm</translation>
    </message>
    <message>
      <source>a member</source>
      <translation>成为成员</translation>
    </message>
    <message>
      <source>a number</source>
      <translation>数</translation>
    </message>
    <message>
      <source>a small group</source>
      <translation>一个小组</translation>
    </message>
    <message>
      <source>a spot</source>
      <translation>是热点</translation>
    </message>
    <message>
      <source>a whole number</source>
      <translation>整数</translation>
    </message>
    <message>
      <source>and {count:,} more</source>
      <translation>另有 {count:,} 个</translation>
    </message>
    <message>
      <source>apply must be the path of a project.</source>
      <translation>apply 必须是项目的路径。</translation>
    </message>
    <message>
      <source>as saved</source>
      <translation>保存的结果</translation>
    </message>
    <message>
      <source>asinh</source>
      <translation>asinh</translation>
    </message>
    <message>
      <source>asinh is linear below this value and like log above it. Raise it if a group splits at zero. Give one, or one for each asinh column.</source>
      <translation>asinh 在此值以下近似线性，在此值以上近似对数。若某一组在零点处被分开，请调高。可给出一个值，或为每个 asinh 列各给一个。</translation>
    </message>
    <message>
      <source>behind</source>
      <translation>靠内</translation>
    </message>
    <message>
      <source>between the centroids, in cells</source>
      <translation>质心间的距离，以单元计</translation>
    </message>
    <message>
      <source>beyond</source>
      <translation>靠外</translation>
    </message>
    <message>
      <source>beyond it, or the background's</source>
      <translation>该侧之外的点数，或背景点数</translation>
    </message>
    <message>
      <source>border tolerance, a setting</source>
      <translation>边界容差（设置）</translation>
    </message>
    <message>
      <source>boundary cells</source>
      <translation>边界单元数</translation>
    </message>
    <message>
      <source>cells from q to that p</source>
      <translation>从 q 到该 p 的格数</translation>
    </message>
    <message>
      <source>cells in this step</source>
      <translation>本步的单元数</translation>
    </message>
    <message>
      <source>chance of so dense a place</source>
      <translation>偶然出现如此密集处的概率</translation>
    </message>
    <message>
      <source>chosen threshold, a setting</source>
      <translation>所选阈值（设置）</translation>
    </message>
    <message>
      <source>closed</source>
      <translation>封闭</translation>
    </message>
    <message>
      <source>cluster {label}</source>
      <translation>簇 {label}</translation>
    </message>
    <message>
      <source>columns must be a list of names or indices, or “all”.</source>
      <translation>columns 必须是名称或索引的列表，或者是“all”。</translation>
    </message>
    <message>
      <source>contrast, a setting</source>
      <translation>对比度（设置）</translation>
    </message>
    <message>
      <source>count of the member C</source>
      <translation>成员 C 的点数</translation>
    </message>
    <message>
      <source>count of the neighbour E</source>
      <translation>邻居 E 的点数</translation>
    </message>
    <message>
      <source>count that E began with</source>
      <translation>E 原有的点数</translation>
    </message>
    <message>
      <source>decimal comma</source>
      <translation>逗号小数点</translation>
    </message>
    <message>
      <source>decimal point</source>
      <translation>句点小数点</translation>
    </message>
    <message>
      <source>dense cells</source>
      <translation>稠密单元数</translation>
    </message>
    <message>
      <source>density ratio, a setting</source>
      <translation>密度比（设置）</translation>
    </message>
    <message>
      <source>distance between them</source>
      <translation>两点间的距离</translation>
    </message>
    <message>
      <source>edited</source>
      <translation>已编辑</translation>
    </message>
    <message>
      <source>expected from its surroundings</source>
      <translation>按周围密度应有的点数</translation>
    </message>
    <message>
      <source>fails</source>
      <translation>未通过</translation>
    </message>
    <message>
      <source>groups</source>
      <translation>群组</translation>
    </message>
    <message>
      <source>higher</source>
      <translation>较高</translation>
    </message>
    <message>
      <source>in either cross or both: their union</source>
      <translation>任一十字中的点数：两者的并集</translation>
    </message>
    <message>
      <source>in its neighbours towards {side}</source>
      <translation>{side} 方向邻居中的点数</translation>
    </message>
    <message>
      <source>in the cross of the p towards {side}</source>
      <translation>{side} 方向的 p 的十字中的点数</translation>
    </message>
    <message>
      <source>it is not {format}</source>
      <translation>它不是 {format}</translation>
    </message>
    <message>
      <source>its charts or pictures</source>
      <translation>其图表或图片</translation>
    </message>
    <message>
      <source>its coloured cells</source>
      <translation>其单元格底色</translation>
    </message>
    <message>
      <source>its comments</source>
      <translation>其批注</translation>
    </message>
    <message>
      <source>its format</source>
      <translation>其文件格式</translation>
    </message>
    <message>
      <source>its formulas</source>
      <translation>其公式</translation>
    </message>
    <message>
      <source>its layers as they are</source>
      <translation>其原有的图层</translation>
    </message>
    <message>
      <source>its links</source>
      <translation>其链接</translation>
    </message>
    <message>
      <source>its merged cells</source>
      <translation>其合并单元格</translation>
    </message>
    <message>
      <source>its named ranges</source>
      <translation>其命名区域</translation>
    </message>
    <message>
      <source>its other sheets</source>
      <translation>其他工作表</translation>
    </message>
    <message>
      <source>its other tables</source>
      <translation>其中的其他表</translation>
    </message>
    <message>
      <source>its rules for cells</source>
      <translation>其单元格规则</translation>
    </message>
    <message>
      <source>its separator and any comments</source>
      <translation>其分隔符和注释</translation>
    </message>
    <message>
      <source>its tables, queries or macros</source>
      <translation>其表格、查询或宏</translation>
    </message>
    <message>
      <source>joins</source>
      <translation>加入</translation>
    </message>
    <message>
      <source>linear</source>
      <translation>线性</translation>
    </message>
    <message>
      <source>lines set aside: {count:,}</source>
      <translation>已跳过 {count:,} 行</translation>
    </message>
    <message>
      <source>log</source>
      <translation>对数</translation>
    </message>
    <message>
      <source>lower</source>
      <translation>较低</translation>
    </message>
    <message>
      <source>map {time:,.0f} ms</source>
      <translation>映射图 {time:,.0f} 毫秒</translation>
    </message>
    <message>
      <source>mixed</source>
      <translation>混合</translation>
    </message>
    <message>
      <source>no header</source>
      <translation>无表头</translation>
    </message>
    <message>
      <source>no hot spots</source>
      <translation>没有热点</translation>
    </message>
    <message>
      <source>no member</source>
      <translation>不是成员</translation>
    </message>
    <message>
      <source>no neighbour</source>
      <translation>没有邻居</translation>
    </message>
    <message>
      <source>no structure</source>
      <translation>没有结构</translation>
    </message>
    <message>
      <source>noise</source>
      <translation>噪声</translation>
    </message>
    <message>
      <source>number of those cells</source>
      <translation>这些单元的个数</translation>
    </message>
    <message>
      <source>one of {options}</source>
      <translation>{options} 之一</translation>
    </message>
    <message>
      <source>open</source>
      <translation>开放</translation>
    </message>
    <message>
      <source>p to q to r</source>
      <translation>p 到 q 到 r</translation>
    </message>
    <message>
      <source>p-value</source>
      <translation>p 值</translation>
    </message>
    <message>
      <source>points behind the side</source>
      <translation>该侧之内的点数</translation>
    </message>
    <message>
      <source>points in q's cross</source>
      <translation>q 的十字内的点数</translation>
    </message>
    <message>
      <source>points in the cell itself</source>
      <translation>单元自身的点数</translation>
    </message>
    <message>
      <source>points in the cells that reach it</source>
      <translation>达到本级的单元中的点数</translation>
    </message>
    <message>
      <source>points in the larger group</source>
      <translation>较大一组的点数</translation>
    </message>
    <message>
      <source>points in the smaller group</source>
      <translation>较小一组的点数</translation>
    </message>
    <message>
      <source>points in the spot</source>
      <translation>热点内的点数</translation>
    </message>
    <message>
      <source>points in them</source>
      <translation>其中的点数</translation>
    </message>
    <message>
      <source>points within eps</source>
      <translation>eps 内的点数</translation>
    </message>
    <message>
      <source>q is the nearest to p of C's points</source>
      <translation>q 是 C 的点中离 p 最近的</translation>
    </message>
    <message>
      <source>r is the nearest to q of C's points</source>
      <translation>r 是 C 的点中离 q 最近的</translation>
    </message>
    <message>
      <source>reach in cells, a setting</source>
      <translation>邻域范围，以单元计（设置）</translation>
    </message>
    <message>
      <source>refused</source>
      <translation>被拒</translation>
    </message>
    <message>
      <source>rows are missing</source>
      <translation>缺少部分行</translation>
    </message>
    <message>
      <source>search radius</source>
      <translation>邻域半径</translation>
    </message>
    <message>
      <source>separator: {name}</source>
      <translation>分隔符：{name}</translation>
    </message>
    <message>
      <source>significance, a setting</source>
      <translation>显著性（设置）</translation>
    </message>
    <message>
      <source>significant</source>
      <translation>显著</translation>
    </message>
    <message>
      <source>spacing: sum of k least distances</source>
      <translation>间距：最短的 k 个距离之和</translation>
    </message>
    <message>
      <source>sparse</source>
      <translation>稀疏</translation>
    </message>
    <message>
      <source>spots on a background</source>
      <translation>背景上的热点</translation>
    </message>
    <message>
      <source>steep</source>
      <translation>陡峭</translation>
    </message>
    <message>
      <source>text</source>
      <translation>文本</translation>
    </message>
    <message>
      <source>that a core point needs</source>
      <translation>核心点所需的点数</translation>
    </message>
    <message>
      <source>the centroid's place</source>
      <translation>质心的位置</translation>
    </message>
    <message>
      <source>the drop in standard deviations</source>
      <translation>落差，以标准差计</translation>
    </message>
    <message>
      <source>the equator</source>
      <translation>赤道</translation>
    </message>
    <message>
      <source>the highest count of any free cell</source>
      <translation>未归类单元中最多的点数</translation>
    </message>
    <message>
      <source>the ladder ends</source>
      <translation>阶梯结束</translation>
    </message>
    <message>
      <source>the point's place in its cell, 0 to 1</source>
      <translation>点在单元中的位置，0 到 1</translation>
    </message>
    <message>
      <source>the rows that are not exported</source>
      <translation>未导出的行</translation>
    </message>
    <message>
      <source>this rung</source>
      <translation>本级</translation>
    </message>
    <message>
      <source>threshold, a setting</source>
      <translation>阈值（设置）</translation>
    </message>
    <message>
      <source>time must be a column of X, not {value}.</source>
      <translation>time 必须是 X 的一列，而不是 {value}。</translation>
    </message>
    <message>
      <source>too few points to tell</source>
      <translation>点太少，无法判断</translation>
    </message>
    <message>
      <source>{across:,} × {up:,} pixels.</source>
      <translation>{across:,} × {up:,} 像素。</translation>
    </message>
    <message>
      <source>{across:.0f} × {up:.0f} mm.</source>
      <translation>{across:.0f} × {up:.0f} mm。</translation>
    </message>
    <message>
      <source>{amount} cannot be measured in these coordinates. Give it as in {example}.</source>
      <translation>无法在这些坐标中度量 {amount}。请按 {example} 的形式输入。</translation>
    </message>
    <message>
      <source>{amount} cannot be measured, because the coordinates have no known unit in common. State their unit, or give a bare number.</source>
      <translation>无法度量 {amount}，因为各坐标没有已知的共同单位。请指定其单位，或只输入数字。</translation>
    </message>
    <message>
      <source>{amount} cannot be measured, because the times are numbers of no known unit. Give a bare number, or name the column as in “t [s]”.</source>
      <translation>无法度量 {amount}，因为时间是单位未知的数字。请只输入数字，或将该列命名为“t [s]”这样的形式。</translation>
    </message>
    <message>
      <source>{clusters:,} of {all_clusters:,} clusters, {columns:,} of {all_columns:,} columns</source>
      <translation>{all_clusters:,} 个簇中的 {clusters:,} 个，{all_columns:,} 列中的 {columns:,} 列</translation>
    </message>
    <message>
      <source>{cluster} against the rest (grey)</source>
      <translation>{cluster} 与其余点（灰色）的对比</translation>
    </message>
    <message>
      <source>{column}
Median: {median}
Against the rest: {separation}</source>
      <translation>{column}
中位数：{median}
与其余点相比：{separation}</translation>
    </message>
    <message>
      <source>{count:,} clusters</source>
      <translation>{count:,} 个簇</translation>
    </message>
    <message>
      <source>{count:,} columns</source>
      <translation>{count:,} 列</translation>
    </message>
    <message>
      <source>{count:,} columns ({names})</source>
      <translation>{count:,} 列（{names}）</translation>
    </message>
    <message>
      <source>{count:,} columns. The picture will be a map of them.</source>
      <translation>{count:,} 列。图中将显示它们的二维映射。</translation>
    </message>
    <message>
      <source>{count:,} columns…</source>
      <translation>{count:,} 列…</translation>
    </message>
    <message>
      <source>{count:,} of {all:,} points differ. The adjusted Rand index is 1 for the same groups and about 0 for unrelated ones.</source>
      <translation>{all:,} 个点中有 {count:,} 个不一致。分组完全相同时调整兰德指数为 1，互不相关时约为 0。</translation>
    </message>
    <message>
      <source>{count:,} of {all:,} rows selected</source>
      <translation>已选 {all:,} 行中的 {count:,} 行</translation>
    </message>
    <message>
      <source>{count:,} others</source>
      <translation>其他 {count:,} 个</translation>
    </message>
    <message>
      <source>{count:,} rarer values are not listed.</source>
      <translation>另有 {count:,} 个较少见的值未列出。</translation>
    </message>
    <message>
      <source>{count:,} rows</source>
      <translation>{count:,} 行</translation>
    </message>
    <message>
      <source>{count:,} rows lie far from the rest (lines {lines}).</source>
      <translation>有 {count:,} 行远离其余数据（行号 {lines}）。</translation>
    </message>
    <message>
      <source>{count:,} rows were skipped, because values such as ({values}) are no position (lines {lines}).</source>
      <translation>已跳过 {count:,} 行，因为 ({values}) 这样的值不是位置（第 {lines} 行）。</translation>
    </message>
    <message>
      <source>{count:,} rows with a missing coordinate or weight were skipped (lines {lines}).</source>
      <translation>已跳过缺少坐标或权重的 {count:,} 行（行号 {lines}）。</translation>
    </message>
    <message>
      <source>{count:,} rows with a missing coordinate were skipped (lines {lines}).</source>
      <translation>已跳过缺少坐标的 {count:,} 行（行号 {lines}）。</translation>
    </message>
    <message>
      <source>{count:,} skipped</source>
      <translation>跳过 {count:,} 行</translation>
    </message>
    <message>
      <source>{count:,} values</source>
      <translation>{count:,} 个取值</translation>
    </message>
    <message>
      <source>{count} channels were compensated with the file's matrix.</source>
      <translation>已用文件中的矩阵补偿 {count} 个通道。</translation>
    </message>
    <message>
      <source>{count} header lines</source>
      <translation>{count} 行表头</translation>
    </message>
    <message>
      <source>{count}, unsteady</source>
      <translation>{count}，不稳定</translation>
    </message>
    <message>
      <source>{first} ({second})</source>
      <translation>{first}（{second}）</translation>
    </message>
    <message>
      <source>{length} and {duration}</source>
      <translation>{length} 和 {duration}</translation>
    </message>
    <message>
      <source>{length} at {latitude}</source>
      <translation>{length}（{latitude}处）</translation>
    </message>
    <message>
      <source>{line}, in use</source>
      <translation>{line}，使用中</translation>
    </message>
    <message>
      <source>{meaning} Click to show or hide.</source>
      <translation>{meaning}点击可显示或隐藏。</translation>
    </message>
    <message>
      <source>{method} is {origin}</source>
      <translation>{method}：{origin}</translation>
    </message>
    <message>
      <source>{method} ran on that map, and not on the columns.</source>
      <translation>{method} 在该映射图上运行，而非在原始各列上。</translation>
    </message>
    <message>
      <source>{method} runs on the 2-D map, which distorts distances and densities. Only Auto works on the columns themselves.</source>
      <translation>{method} 在二维映射图上运行，映射会扭曲距离和密度。只有“自动”直接使用各列。</translation>
    </message>
    <message>
      <source>{method}, 1 cluster</source>
      <translation>{method}，1 个簇</translation>
    </message>
    <message>
      <source>{method}, using {settings}</source>
      <translation>{method}，参数为 {settings}</translation>
    </message>
    <message>
      <source>{method}, {count:,} clusters</source>
      <translation>{method}，{count:,} 个簇</translation>
    </message>
    <message>
      <source>{names} and {count:,} more</source>
      <translation>{names} 及另外 {count:,} 项</translation>
    </message>
    <message>
      <source>{name} (hidden)</source>
      <translation>{name}（已隐藏）</translation>
    </message>
    <message>
      <source>{name} already exists.</source>
      <translation>{name} 已存在。</translation>
    </message>
    <message>
      <source>{name} cannot be applied. {cause}</source>
      <translation>无法应用 {name}。{cause}</translation>
    </message>
    <message>
      <source>{name} has changed since it was opened, and replacing it would lose the changes. Open it again, or choose another name.</source>
      <translation>{name} 在打开后已被修改，替换它会丢失这些修改。请重新打开，或换一个文件名。</translation>
    </message>
    <message>
      <source>{name} has more than {limit:,} pixels, which is the limit. Crop it, or reduce it.</source>
      <translation>{name} 的像素超过了 {limit:,} 的上限。请裁剪或缩小。</translation>
    </message>
    <message>
      <source>{name} has more than {limit:,} rows, which is the limit. Split the file.</source>
      <translation>{name} 超过了 {limit:,} 行的上限。请拆分文件。</translation>
    </message>
    <message>
      <source>{name} has no column {column}. Its columns are: {columns}.</source>
      <translation>{name} 中没有列 {column}。现有的列：{columns}。</translation>
    </message>
    <message>
      <source>{name} has no layer or table {layer}. It has: {layers}.</source>
      <translation>{name} 中没有图层或表 {layer}。现有：{layers}。</translation>
    </message>
    <message>
      <source>{name} has no rows of data.</source>
      <translation>{name} 中没有数据行。</translation>
    </message>
    <message>
      <source>{name} has not changed</source>
      <translation>{name} 没有变化</translation>
    </message>
    <message>
      <source>{name} holds no array with a row for each point.</source>
      <translation>{name} 中没有每行一个点的数组。</translation>
    </message>
    <message>
      <source>{name} holds no clusters to apply.</source>
      <translation>{name} 中没有可应用的簇。</translation>
    </message>
    <message>
      <source>{name} holds no points, only lines or polygons ({count:,}). GridLens clusters points: export their centroids or vertices from your GIS.</source>
      <translation>{name} 中没有点，只有线或多边形（{count:,} 个）。GridLens 对点聚类：请在 GIS 中导出其质心或顶点。</translation>
    </message>
    <message>
      <source>{name} holds no table.</source>
      <translation>{name} 中没有表。</translation>
    </message>
    <message>
      <source>{name} holds nothing to draw on these axes.</source>
      <translation>{name} 中没有可在这些坐标轴上绘制的内容。</translation>
    </message>
    <message>
      <source>{name} holds pickled objects, which could run code and are never read. Save an array of numbers.</source>
      <translation>{name} 含有 pickle 对象，它们可能执行代码，因此不予读取。请保存为数值数组。</translation>
    </message>
    <message>
      <source>{name} is a FITS file with no table. Images are not read.</source>
      <translation>{name} 是不含表的 FITS 文件。不读取图像。</translation>
    </message>
    <message>
      <source>{name} is a setting of another method. Choose one of: {keys}.</source>
      <translation>{name} 是其他方法的设置。请从以下方法中选择：{keys}。</translation>
    </message>
    <message>
      <source>{name} is a {format} archive. Unpack it, and open the table inside.</source>
      <translation>{name} 是 {format} 压缩包。请解压后打开其中的表。</translation>
    </message>
    <message>
      <source>{name} is damaged or cut short ({cause}). Save or download it again.</source>
      <translation>{name} 已损坏或不完整（{cause}）。请重新保存或下载。</translation>
    </message>
    <message>
      <source>{name} is damaged: {cause}</source>
      <translation>{name} 已损坏：{cause}</translation>
    </message>
    <message>
      <source>{name} is in the {format} format, which GridLens does not read. Save its table as CSV or Parquet.</source>
      <translation>{name} 是 {format} 格式，GridLens 不能读取。请把其中的表另存为 CSV 或 Parquet。</translation>
    </message>
    <message>
      <source>{name} is no GIS layer, and no PNG, JPEG or TIFF image.</source>
      <translation>{name} 不是 GIS 图层，也不是 PNG、JPEG 或 TIFF 图像。</translation>
    </message>
    <message>
      <source>{name} is no PNG, JPEG or TIFF image of grey or RGB pixels.</source>
      <translation>{name} 不是灰度或 RGB 的 PNG、JPEG 或 TIFF 图像。</translation>
    </message>
    <message>
      <source>{name} is not a GridLens project, or is cut short.</source>
      <translation>{name} 不是 GridLens 项目，或已被截断。</translation>
    </message>
    <message>
      <source>{name} is not a GridLens project.</source>
      <translation>{name} 不是 GridLens 项目。</translation>
    </message>
    <message>
      <source>{name} is not an encoding. Try utf-8 or cp1252.</source>
      <translation>{name} 不是有效的编码。请尝试 utf-8 或 gb18030。</translation>
    </message>
    <message>
      <source>{name} is the file that you opened.</source>
      <translation>{name} 正是您打开的文件。</translation>
    </message>
    <message>
      <source>{name} lies beneath the points.</source>
      <translation>{name} 正用作底图。</translation>
    </message>
    <message>
      <source>{name} lies far from the points, from ({x0:.6g}, {y0:.6g}) to ({x1:.6g}, {y1:.6g}). Name the points' reference system (File ▸ Reference system, or --crs), or give an image its pixel size or its extent.</source>
      <translation>{name} 远离各点，位于 ({x0:.6g}, {y0:.6g}) 至 ({x1:.6g}, {y1:.6g})。请指定点的参照系（文件 ▸ 参照系，或 --crs），或给出图像的像素大小或范围。</translation>
    </message>
    <message>
      <source>{name} must be {expected}, not {value}.</source>
      <translation>{name} 必须是{expected}，而不是 {value}。</translation>
    </message>
    <message>
      <source>{name} needs its {suffix} file beside it.</source>
      <translation>{name} 需要同一文件夹中的 {suffix} 文件。</translation>
    </message>
    <message>
      <source>{name} refers to another file or to a web address, which GridLens does not follow. Save it with everything inside.</source>
      <translation>{name} 引用了其他文件或网址，GridLens 不会访问它们。请把全部内容保存在该文件内。</translation>
    </message>
    <message>
      <source>{name} was changed by another window or program.</source>
      <translation>{name} 已被另一个窗口或程序修改。</translation>
    </message>
    <message>
      <source>{name} was saved by a newer GridLens, as version {version} of the project format. This one reads up to version {known}; update GridLens to open it.</source>
      <translation>{name} 由更新的 GridLens 保存，项目格式为第 {version} 版。本程序最高只能读取第 {known} 版，请更新 GridLens 后再打开。</translation>
    </message>
    <message>
      <source>{name}: {cause}</source>
      <translation>{name}：{cause}</translation>
    </message>
    <message>
      <source>{number} per {unit}</source>
      <translation>{number} 每 {unit}</translation>
    </message>
    <message>
      <source>{others} and {last}</source>
      <translation>{others} 和 {last}</translation>
    </message>
    <message>
      <source>{ours} stand for {theirs}, on which {project} was clustered.</source>
      <translation>{ours} 对应 {project} 聚类所用的 {theirs}。</translation>
    </message>
    <message>
      <source>{path} could not be read: {cause}.</source>
      <translation>无法读取 {path}：{cause}。</translation>
    </message>
    <message>
      <source>{path} could not be written: {cause}.</source>
      <translation>无法写入 {path}：{cause}。</translation>
    </message>
    <message>
      <source>{path} has changed since the project was saved.</source>
      <translation>项目保存之后，{path} 已被更改。</translation>
    </message>
    <message>
      <source>{path} holds the applied clusters. Choose another name.</source>
      <translation>{path} 保存着所应用的簇。请另选名称。</translation>
    </message>
    <message>
      <source>{path} is open in another program, such as Excel, or is protected. Close it there, or choose another name.</source>
      <translation>{path} 已在其他程序（如 Excel）中打开，或受到保护。请在该程序中将其关闭，或另选一个名称。</translation>
    </message>
    <message>
      <source>{path} is the source. Choose another name.</source>
      <translation>{path} 是源文件。请另选文件名。</translation>
    </message>
    <message>
      <source>{project} was clustered on {names}, which this table lacks. Choose the columns that stand for them.</source>
      <translation>{project} 按 {names} 聚类，而此表没有这些列。请选择与之对应的列。</translation>
    </message>
    <message>
      <source>{project} was clustered on {theirs}. Choose as many columns.</source>
      <translation>{project} 按 {theirs} 聚类。请选择同样多的列。</translation>
    </message>
    <message>
      <source>{ratio:,.0f} × as dense</source>
      <translation>{ratio:,.0f} 倍密度</translation>
    </message>
    <message>
      <source>{rings:,} rings of latitude</source>
      <translation>{rings:,} 个纬度环</translation>
    </message>
    <message>
      <source>{share} noise</source>
      <translation>噪声 {share}</translation>
    </message>
    <message>
      <source>{side}: no neighbour within k = {k}.</source>
      <translation>{side}：k = {k} 以内没有邻居。</translation>
    </message>
    <message>
      <source>{size:,} of {count:,} points</source>
      <translation>{count:,} 个点中的 {size:,} 个</translation>
    </message>
    <message>
      <source>{suffix} files cannot be written. Use one of {suffixes}.</source>
      <translation>无法写入 {suffix} 文件。请使用以下格式之一：{suffixes}。</translation>
    </message>
    <message>
      <source>{system} cannot be converted to longitude and latitude on Earth.</source>
      <translation>{system} 无法转换为地球上的经纬度。</translation>
    </message>
    <message>
      <source>{system} is in degrees, and these coordinates are not. Name their reference system, as in --crs EPSG:25833.</source>
      <translation>{system} 以度为单位，而这些坐标不是。请指定其参考系，如 --crs EPSG:25833。</translation>
    </message>
    <message>
      <source>{text} cannot be written in {encoding}, the table's encoding. Change that name, or export as xlsx or Parquet.</source>
      <translation>{text} 无法用表格的编码 {encoding} 写入。请更改该名称，或导出为 xlsx 或 Parquet。</translation>
    </message>
    <message>
      <source>{text} is more than one condition. Give each as a filter of its own, or put quotes round a name or value that holds &lt;, &gt; or =.</source>
      <translation>{text} 包含多个条件。请将每个条件单独作为一个筛选，或给含有 &lt;、&gt; 或 = 的列名或值加上引号。</translation>
    </message>
    <message>
      <source>{text} is no edit. Write it like one of these: {examples}.</source>
      <translation>{text} 不是有效的编辑。请仿照以下写法：{examples}。</translation>
    </message>
    <message>
      <source>{text} is not a condition. Write one such as: mag &gt; 2, kind in (a, b), day between 2024-05-01 and 2024-05-31, or depth is not missing.</source>
      <translation>{text} 不是条件。请写成：mag &gt; 2、kind in (a, b)、day between 2024-05-01 and 2024-05-31 或 depth is not missing。</translation>
    </message>
    <message>
      <source>{text} is not the reference system of a map. Give a code such as EPSG:25833, or none.</source>
      <translation>{text} 不是地图的坐标参考系。请给出 EPSG:25833 这样的代码，或 none。</translation>
    </message>
    <message>
      <source>{time:,.0f} ms</source>
      <translation>{time:,.0f} 毫秒</translation>
    </message>
    <message>
      <source>{title} (hidden)</source>
      <translation>{title}（已隐藏）</translation>
    </message>
    <message>
      <source>{what} above {low}</source>
      <translation>大于 {low} 的{what}</translation>
    </message>
    <message>
      <source>{what} above {low} and below {high}</source>
      <translation>大于 {low} 且小于 {high} 的{what}</translation>
    </message>
    <message>
      <source>{what} from {low} to {high}</source>
      <translation>{low} 至 {high} 之间的{what}</translation>
    </message>
    <message>
      <source>{what} needs about {needed:,} MB of memory, and {free:,} MB is free. Close other programs or use fewer rows.</source>
      <translation>{what}约需 {needed:,} MB 内存，而可用内存为 {free:,} MB。请关闭其他程序或减少行数。</translation>
    </message>
    <message>
      <source>{what} of at least {low}</source>
      <translation>不小于 {low} 的{what}</translation>
    </message>
    <message>
      <source>“{edit}” names cluster {label}, but there are {count:,}, numbered from 0.</source>
      <translation>“{edit}”提到簇 {label}，但只有 {count:,} 个簇，从 0 开始编号。</translation>
    </message>
    <message>
      <source>“{layer}” was read. The file also holds: {layers}. Choose under File ▸ How the file is read, or with --layer.</source>
      <translation>已读取“{layer}”。文件中还有：{layers}。可在“文件 ▸ 文件读取方式”中选择，或使用 --layer。</translation>
    </message>
    <message>
      <source>“{name}” cannot be compared with {value}, which is not a number.</source>
      <translation>{value} 不是数字，无法与“{name}”比较。</translation>
    </message>
    <message>
      <source>“{name}” counts as noise here: it holds most of the points, and the other side calls them noise.</source>
      <translation>“{name}”在此算作噪声：它包含大多数点，而另一方把这些点视为噪声。</translation>
    </message>
    <message>
      <source>“{name}” counts southwards, so its values were made negative.</source>
      <translation>“{name}”向南计数，其值已取负。</translation>
    </message>
    <message>
      <source>“{name}” counts westwards, so its values were made negative.</source>
      <translation>“{name}”向西计数，其值已取负。</translation>
    </message>
    <message>
      <source>“{name}” has {count:,} different values, and a series takes at most {most:,}. Choose another column, or filter it first.</source>
      <translation>“{name}”有 {count:,} 个不同的值，而一个系列最多 {most:,} 个。请选择其他列，或先筛选。</translation>
    </message>
    <message>
      <source>“{name}” holds dates, and {value} is not one.</source>
      <translation>“{name}”是日期列，而 {value} 不是日期。</translation>
    </message>
    <message>
      <source>“{name}” is in hours, and was turned into degrees.</source>
      <translation>“{name}”以小时计，已换算为度数。</translation>
    </message>
    <message>
      <source>“{name}” is in other units, and was scaled to match.</source>
      <translation>“{name}”的单位不同，已按比例缩放。</translation>
    </message>
    <message>
      <source>“{name}” is missing or not valid.</source>
      <translation>“{name}”缺失或无效。</translation>
    </message>
    <message>
      <source>“{x}” and “{y}” look like degrees, and were taken as longitude and latitude.</source>
      <translation>“{x}”和“{y}”看起来是度数，已当作经度和纬度。</translation>
    </message>
    <message>
      <source>“{x}” lies beyond ±90, so the names are swapped: it was taken as the longitude.</source>
      <translation>“{x}”超出 ±90，可见列名颠倒了：已把它当作经度。</translation>
    </message>
    <message>
      <source>⌊√den(C)⌋ + 1, or all there are</source>
      <translation>⌊√den(C)⌋ + 1，不足则取全部</translation>
    </message>
  </context>
</TS>
